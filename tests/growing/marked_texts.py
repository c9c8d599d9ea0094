import re

from nsp_el import LinkedText, Mention

TYPES = {"P": "Person", "L": "Location", "O": "Organization", "W": "Work", "?": "Other"}


def linked(marked):
    """`{O:伊利}` is a NIL organisation, `{O:茅台:600519}` a link, and `{P:老周=周建国}` another name."""
    text, mentions = "", []
    for at, piece in enumerate(re.split("[{}]", marked)):
        if at % 2:
            letter, names, link = [*piece.split(":"), None][:3]
            piece, full_name = [*re.split("(?<=.)=", names), None][:2]
            span = len(text), len(text) + len(piece)
            mentions.append(Mention(*span, piece, link, link, TYPES[letter], 0.9, full_name=full_name))
        text += piece
    return LinkedText(text, tuple(mentions))
