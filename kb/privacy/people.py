"""Telling people's names from other words. A language model wrote the list of given names."""

import re

TITLES = "mr mrs ms miss mx dr prof rev"
# None is an everyday word or a well-known place too, as Will, May and Paris are.
GIVEN_NAMES = frozenset(
    """aaron abdul abigail adam aditya adrian ahmad ahmed aisha alan albert alejandro alex alexander alexandra
    ali alice alicia alison amanda amelia amir amit amy ana andrea andrew andy angela anil anita ann anna anne
    annie anthony antonio arjun arthur ashley barbara barry becky ben benjamin beth betty bob brandon brenda
    brian bruce callum carl carla carlos carmen carol caroline catherine charles charlie chen chloe chris
    christina christine christopher claire clara colin connor craig cynthia dan daniel danny darren dave david
    deborah debbie deepak denise dennis derek diana diane diego dmitri donald donna dorothy douglas dylan ed
    eddie edward elena eleanor elizabeth ella ellen ellie emily emma eric erin ethan eva fatima fernando fiona
    francesca francesco fred gabriel gareth gary gavin gemma geoff george giovanni giulia gordon graham greg
    hannah hans harriet harry hassan heather helen henry hiroshi hugh hugo hussein ian ibrahim igor imran
    ingrid irene isabel isabella isla ivan jack jackie jacob jake james jamie jane janet jason javier jean
    jeff jennifer jenny jeremy jess jessica jill jim jo joan joanna joe john jon jonathan jorge jose joseph
    josh joshua juan judith judy julia julian julie justin karen karl kate katherine kathy katie keith kelly
    ken kenji kenneth kevin kim kyle larry laura lauren leah lee leila lena leo lewis liam linda lisa liz
    louis louise luca lucas lucy luis luke manuel marco marcus margaret maria marie mario marta martha martin
    mary matt matthew maya megan mehmet mei melissa mia michael michelle miguel mike mohamed mohammed molly
    monica muhammad nadia nancy naomi natalie natasha nathan neha neil nicholas nick nicola nicole nigel nina
    noah nora olga oliver olivia omar oscar owen pablo pam pamela patricia patrick paul paula pedro pete peter
    petra phil philip pierre piotr pooja priya rachel rahul raj rajesh ravi rebecca ricardo richard rita rob
    robert roberto roger ron rosa ross roy ruth ryan sally sam samantha samuel sandra sanjay sara sarah scott
    sean sharon sheila simon sophia sophie stefan stephanie stephen steve steven stuart sue sunil susan tanya
    teresa thomas tim timothy tina toby tom tony tracy valerie vanessa victor vijay vincent wei wendy william
    yuki yusuf zara zoe""".split()
)
_EVERYDAY = 3.8  # on the Zipf scale: about six in a million words
_NAME = re.compile(r"[^\W\d_][^\W\d_'\u2019.-]*(?:[ '\u2019.-]{1,2}[^\W\d_]+){0,4}\.?")


def may_be_person(text: str) -> bool:
    """Whether it is a few capitalised words, and does not start with an everyday one as "Green Park" does."""
    parts = text.split()
    if len(parts) < 2 or not (_NAME.fullmatch(text) and parts[0][0].isupper() and parts[-1][0].isupper()):
        return False
    from wordfreq import zipf_frequency

    return (
        len(parts[0].strip(".")) <= 2
        or zipf_frequency(parts[0], "en", "small") < _EVERYDAY
        or is_person(text)
    )


def is_person(text: str) -> bool:
    """Whether it is a few words that start with a title or a given name."""
    first, *rest = text.casefold().replace(".", " ").split() or [""]
    return bool(_NAME.fullmatch(text)) and (first in GIVEN_NAMES or bool(rest and first in TITLES.split()))
