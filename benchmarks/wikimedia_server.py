"""A strict local stand-in for the APIs of Wikidata and Chinese Wikipedia. Its contents are model-written.

It is modelled on MediaWiki's API help and source (ApiPageSet, TextExtracts, Wikibase's GetEntities and
SearchEntities, WikibaseCirrusSearch's ElasticTermResult, the Wikidata.org extension's lag hook), and on the
rate limiter's contact_info.lua. A request that breaks one of their rules gets an error, and is noted in
`faults`.
"""

import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from nsp_el.text.normalise import normalise

COMMON = {"action", "format", "formatversion", "maxlag"}
ALLOWED = {
    "wbsearchentities": {"search", "language", "type", "limit", "continue"},
    "wbgetentities": {"ids", "languages", "props"},
    "query": {"titles", "prop", "redirects", "converttitles", "variant", "continue"},
}
OF_PROP = {
    "pageprops": set(),
    "links": {"plnamespace", "pllimit", "plcontinue"},
    "extracts": {"exintro", "explaintext", "exlimit", "excontinue"},
    "redirects": {"rdnamespace", "rdshow", "rdlimit", "rdcontinue"},
}
CONTACTS = (
    r"[A-Za-z0-9.+_-]+@[A-Za-z0-9_-]*[A-Za-z][A-Za-z0-9_-]*\.[A-Za-z]{2,}",
    r"https?://[A-Za-z0-9_/.%-]+",
    r"\[\[[Uu]ser:[A-Za-z0-9 _.()-]+\]\]",
)
ANONYMOUS_LIMIT = 10  # requests a minute


class Refusal(Exception):
    pass


class WikimediaServer(ThreadingHTTPServer):
    """`troubles` maps a request's number to the (status, headers, body) that it gets instead."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.items, self.merged, self.pages, self.redirects = {}, {}, {}, {}
        self.requests, self.faults, self.troubles = [], [], {}
        self.most_items = 50  # stands for the limit of 12 MB on an answer
        self.most_links = 500
        self.query_service_lag = 0  # seconds, of which a sixtieth counts towards maxlag
        self.anonymous_times = []
        base = f"http://127.0.0.1:{self.server_port}"
        self.urls = {"wikidata_url": f"{base}/data/api.php", "wikipedia_url": f"{base}/zh/api.php"}
        self.flags = ["--wikidata-url", f"{base}/data/api.php", "--wikipedia-url", f"{base}/zh/api.php"]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        """A killed client leaves a broken connection."""

    def add(self, item_id, label, description="", *, title=None, lead="", kind=5, aliases=(), language="zh"):
        value = {
            "value": {"entity-type": "item", "numeric-id": kind, "id": f"Q{kind}"},
            "type": "wikibase-entityid",
        }
        claim = {"mainsnak": {"snaktype": "value", "property": "P31", "datavalue": value}, "rank": "normal"}
        self.items[item_id] = {
            "type": "item",
            "id": item_id,
            "labels": {language: {"language": language, "value": label}},
            "descriptions": {"zh": {"language": "zh", "value": description}} if description else {},
            "aliases": {"zh": [{"language": "zh", "value": one} for one in aliases]} if aliases else {},
            "claims": {"P31": [claim]},
            "sitelinks": {"zhwiki": {"site": "zhwiki", "title": title, "badges": []}} if title else {},
        }
        if title:
            self.pages[title] = {"extract": lead, "pageprops": {"wikibase_item": item_id}}

    def add_disambiguation(self, title, links):
        self.pages[title] = {
            "extract": f"{title}可以指：",
            "pageprops": {"disambiguation": ""},
            "links": links,
        }

    def answer(self, path, fields):
        action = fields.get("action")
        if action not in (["query"] if path == "/zh/api.php" else ALLOWED):
            raise Refusal("badvalue", f'Unrecognized value for parameter "action": {action}.')
        props = fields["prop"].split("|") if "prop" in fields else []
        if unknown := set(fields).difference(COMMON, ALLOWED[action], *(OF_PROP[prop] for prop in props)):
            raise Refusal("unrecognizedparams", f"Unrecognized parameters: {unknown}.")
        if (fields.get("format"), fields.get("formatversion"), fields.get("maxlag", "5")) != (
            "json",
            "2",
            "5",
        ):
            raise Refusal("badvalue", "This server wants format=json, formatversion=2 and maxlag=5.")
        lag = self.query_service_lag / 60 if path == "/data/api.php" else 0
        if "maxlag" not in fields and not lag:
            raise Refusal("badvalue", "This server wants maxlag while its query service does not lag.")
        if lag > float(fields.get("maxlag", "inf")):
            info = f"Waiting for all: {lag} seconds lagged."
            return {"error": {"code": "maxlag", "info": info, "lag": lag, "type": "wikibase-queryservice"}}
        if any(value.count("|") >= 50 for value in fields.values()):
            raise Refusal("toomanyvalues", "Too many values supplied for a parameter. The limit is 50.")
        return getattr(self, action)(fields)

    def wbsearchentities(self, fields):
        """By prefix, in any language and the script given. A hit shows its first matching name, not its best.

        `search-continue` is offered only for the second page, though later ones are served.
        """
        start, limit = int(fields.get("continue", 0)), int(fields.get("limit", 7))
        if limit > 50 or "language" not in fields:
            raise Refusal("badvalue", "The limit is 50, and language must be set.")
        hits = []
        for item in self.items.values():
            terms = [("label", term) for term in item["labels"].values()]
            terms += [("alias", term) for some in item["aliases"].values() for term in some]
            matches = [
                {"type": kind, "language": term["language"], "text": term["value"]}
                for kind, term in terms
                if term["value"].casefold().startswith(fields["search"].casefold())
            ]
            if matches:
                hits.append(
                    (min(len(one["text"]) for one in matches), {"id": item["id"], "match": matches[0]})
                )
        hits = [hit for _, hit in sorted(hits, key=lambda pair: pair[0])]
        more = {"search-continue": start + limit} if len(hits) > start + limit <= 50 else {}
        return {
            "searchinfo": {"search": fields["search"]},
            "search": hits[start:][:limit],
            **more,
            "success": 1,
        }

    def wbgetentities(self, fields):
        entities = {}
        for asked in fields["ids"].split("|"):
            if not re.fullmatch(r"Q\d+", asked):
                raise Refusal("no-such-entity", f'Could not find an entity with the ID "{asked}".')
            entities[asked] = self.items.get(self.merged.get(asked, asked), {"id": asked, "missing": ""})
            for key in {"labels", "descriptions", "aliases"} & entities[asked].keys():
                terms = entities[asked][key]
                wanted = fields["languages"].split("|") if "languages" in fields else terms
                entities[asked] = {
                    **entities[asked],
                    key: {one: terms[one] for one in wanted if one in terms},
                }
            if "props" in fields:
                kept = {"id", "type", "missing", *fields["props"].split("|")}
                entities[asked] = {key: value for key, value in entities[asked].items() if key in kept}
            if asked in self.merged:
                entities[asked] = {**entities[asked], "redirects": {"from": asked, "to": self.merged[asked]}}
        if len(entities) <= self.most_items:
            return {"entities": entities, "success": 1}
        warning = {"result": {"warnings": "This result was truncated: it would be over the size limit."}}
        return {"warnings": warning, "entities": dict(list(entities.items())[: self.most_items])}

    def query(self, fields):
        query, pages = {}, {}
        spellings = {normalise(title): title for title in (*self.pages, *self.redirects)}

        def step(kind, old, new, **more):
            query.setdefault(kind, []).extend([{"from": old, "to": new, **more}] * (old != new))
            return new

        for title in fields["titles"].split("|"):
            if not title or re.search(r"[#<>\[\]{}]", title) or len(title.encode()) > 255:
                raise Refusal("invalidtitle", f"Bad title {title!r}.")
            title = step("normalized", title, (title[0].upper() + title[1:]).replace("_", " "))
            if "converttitles" in fields and title not in self.pages and title not in self.redirects:
                title = step("converted", title, spellings.get(normalise(title), title))
            if "redirects" in fields and title in self.redirects:
                target, _, section = self.redirects[title].partition("#")
                title = step("redirects", title, target, **({"tofragment": section} if section else {}))
            exists = title in self.pages or title in self.redirects
            pages[title] = {
                "ns": 0,
                "title": title,
                **({"pageid": len(pages) + 1} if exists else {"missing": True}),
            }
        real = [title for title in pages if title in self.pages]
        finished = fields.get("continue", "||").partition("||")[2].split("|")
        following = {}
        for prop in (props := fields["prop"].split("|")):
            if prop not in finished:
                following |= self.fill(prop, fields, real, pages)
        query = {kind: steps for kind, steps in query.items() if steps} | {"pages": list(pages.values())}
        if not following:
            return {"batchcomplete": True, "query": query}
        finished = [prop for prop in props if not OF_PROP[prop] & set(following)]
        return {"continue": {**following, "continue": "||" + "|".join(finished)}, "query": query}

    def fill(self, prop, fields, titles, pages):
        """Put one page of a property's values into `pages`, and return its continuation."""
        if prop == "pageprops":
            for title in titles:
                pages[title] |= {key: value for key, value in self.pages[title].items() if key == prop}
            return {}
        if prop == "extracts":
            prefix, most = "ex", 20 if "exintro" in fields else 1
            markup = "{}" if "explaintext" in fields else "<p>{}</p>"
            values = [(title, markup.format(self.pages[title]["extract"])) for title in titles]
        else:
            prefix = "pl" if prop == "links" else "rd"
            most = self.most_links if fields.get(f"{prefix}limit") == "max" else 10
            values = [(title, link) for title in titles for link in self.pages[title].get("links", ())]
        if prop == "redirects":
            whole = fields.get("rdshow") == "!fragment"
            targets = ((to if whole else to.partition("#")[0], title) for title, to in self.redirects.items())
            values = [(to, title) for to, title in targets if to in titles]
        start = int(fields.get(f"{prefix}continue", 0))
        for title, value in values[start : start + most]:
            if prop == "extracts":
                pages[title]["extract"] = value
            else:
                pages[title].setdefault(prop, []).append({"ns": 0, "title": value})
        return {f"{prefix}continue": start + most} if len(values) > start + most else {}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if len(self.path) > 8192:
            self.server.faults.append("a URL that is too long")
            self.reply(414, {}, "")
        else:
            self.serve(urlsplit(self.path).query)

    def do_POST(self):
        self.serve(self.rfile.read(int(self.headers["Content-Length"])).decode())

    def serve(self, encoded):
        server, fields = self.server, dict(parse_qsl(encoded, keep_blank_values=True))
        server.requests.append(fields)
        agent = self.headers.get("User-Agent", "")
        if not re.match(r"[\w-]+/\S+ \(.*(@|https?://|User:).*\)", agent):
            server.faults.append("no contact in the User-Agent")
            return self.reply(403, {}, "<html>Please set a user-agent.</html>")
        if not any(re.search(pattern, agent) for pattern in CONTACTS):
            server.anonymous_times.append(now := time.monotonic())
            if sum(now - then < 60 for then in server.anonymous_times) > ANONYMOUS_LIMIT:
                server.faults.append("too many requests without a recognised contact")
                return self.reply(429, {"Retry-After": "60"}, "<html>Too many requests</html>")
        if trouble := server.troubles.get(len(server.requests)):
            return self.reply(*trouble)
        try:
            self.reply(200, {}, server.answer(urlsplit(self.path).path, fields))
        except Refusal as refusal:
            server.faults.append(refusal.args)
            self.reply(200, {}, {"error": dict(zip(("code", "info"), refusal.args, strict=True))})

    def reply(self, status, headers, body):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass
