"""Where `kb fetch` asks, and how much. The command's help reads this without importing the rest."""

WIKIDATA_URL = "https://www.wikidata.org/w/api.php"
WIKIPEDIA_URL = "https://zh.wikipedia.org/w/api.php"
# Requests a minute. Wikimedia allows 200 to a client whose contact it recognises, and 10 to any other.
RATE, UNRECOGNISED_RATE = 150.0, 9.0
MAX_NAMESAKES = 50
