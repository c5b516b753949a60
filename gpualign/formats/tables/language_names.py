"""The English names of well-known languages, which show that a row or column lists languages."""

import re

_NAMES = frozenset(
    """afrikaans albanian amharic arabic armenian aymara azerbaijani basque belarusian bengali breton
    bulgarian burmese cantonese catalan chinese chuvash croatian czech danish dutch english estonian
    faroese fijian finnish french frisian galician georgian german gothic greek guarani hausa hawaiian
    hebrew hindi hungarian icelandic indonesian irish italian japanese javanese kazakh khmer korean
    kurdish lao latin latvian lithuanian macedonian malagasy malay maltese mandarin maori mongolian
    nahuatl nepali norse norwegian persian polish portuguese punjabi quechua romanian russian samoan
    sanskrit serbian slovak slovene slovenian somali spanish swahili swedish tagalog tahitian tamil
    tatar telugu thai tibetan tongan turkish ukrainian urdu uzbek vietnamese welsh xhosa yiddish
    yoruba zulu""".split()
)


def is_language_name(cell: str) -> bool:
    """Also for such names as "Old English" and "Dutch (Belgium)"."""
    return not _NAMES.isdisjoint(re.split(r"[\W_]+", cell.casefold()))
