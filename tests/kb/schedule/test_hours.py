import random
from contextlib import suppress
from datetime import datetime

import pytest
from opening_hours import OpeningHours, validate
from rejoinder.kb.errors import InputError
from rejoinder.kb.schedule.hours import to_osm


@pytest.mark.parametrize(
    ("text", "osm"),
    [
        ("Tue-Sat 9am-6pm", "Tu-Sa 09:00-18:00"),
        ("Mon to Fri 9-5, Sat 10-2", "Mo-Fr 09:00-17:00; Sa 10:00-14:00"),
        ("Tuesday \u2013 Sunday 5pm till 11pm, closed Mondays", "Tu-Su 17:00-23:00"),
        ("daily 12-2:30pm and 6-10pm", "12:00-14:30,18:00-22:00"),
        ("weekdays 8.30-17.30; closed 25 Dec", "Mo-Fr 08:30-17:30; Dec 25 off"),
        ("Mon.-Fri. 9 a.m. - 5 p.m.\nSunday - noon to midnight", "Mo-Fr 09:00-17:00; Su 12:00-24:00"),
        ("9-5 Mon-Fri, 10-2 Sat, Sun closed", "Mo-Fr 09:00-17:00; Sa 10:00-14:00"),
        ("closed Mon, Tue-Sat 9-5", "Tu-Sa 09:00-17:00"),
        ("daily 9-5 except Mondays and bank holidays", "Tu-Su 09:00-17:00; PH off"),
        ("Mon-Fri 8-22, closed for lunch 1-2", "Mo-Fr 08:00-22:00; 13:00-14:00 off"),
        ("12-2 and 6-10", "12:00-14:00,18:00-22:00"),
        ("Sun 10-4, daily 9-5", "Mo-Sa 09:00-17:00; Su 10:00-16:00"),
        ("Mon-Fri 9-12, Mon-Fri 2-5", "Mo-Fr 09:00-12:00,14:00-17:00"),
        ("24 Dec 9-1, Mon-Fri 9-5", "Mo-Fr 09:00-17:00; Dec 24 09:00-13:00"),
        ("Apr-Sep daily 9-6, Oct-Mar weekends 10-4", "Apr-Sep 09:00-18:00; Oct-Mar Sa-Su 10:00-16:00"),
        ("closed 24-26 December", "24/7; Dec 24-Dec 26 off"),
        ("closed 25th & 26th Dec and 1 Jan", "24/7; Dec 25,Dec 26,Jan 01 off"),
        ("closed 24 Dec - 2 Jan 2028", "24/7; 2027 Dec 24-2028 Jan 02 off"),
        ("closed Mondays in January", "24/7; Jan Mo off"),
        ("closed Mondays and 25 Dec", "Tu-Su; Dec 25 off"),
        ("Mon, Wed", "Mo,We"),
        ("Saturdays", "Sa"),
        ("all year", "24/7"),
        ("2027-03-08", "2027 Mar 08"),
        ("Mon 8 March 2027", "2027 Mar 08"),
        ("25/12/2027", "2027 Dec 25"),
        # These are valid OSM, in a sense that no owner means.
        ("Mo-Fr 9:00-5:00", "Mo-Fr 09:00-17:00"),
        ("12:00-10:00", "12:00-22:00"),
        ("Mo, We 10:00-12:00", "Mo,We 10:00-12:00"),
        ("Dec 25 off", "24/7; Dec 25 off"),
    ],
)
def test_hours_are_read_as_their_writer_means_them(text, osm):
    assert to_osm(text) == osm == to_osm(osm) and validate(osm)


@pytest.mark.parametrize("osm", ["Tu-Sa 9:00-18:00; PH off", "Su[1] 10:00-02:00", "sunrise-sunset", "off"])
def test_osm_is_returned_as_it_is(osm):
    assert to_osm(osm) == osm


def test_a_late_night_outlasts_the_next_days_rule():
    hours = OpeningHours(to_osm("Fri 10pm-2am, Sat 6pm-1am, closed Sundays"))
    moments = [(5, 23), (6, 1), (6, 3), (7, 0), (7, 19)]  # 5 March 2027 is a Friday
    assert [hours.is_open(datetime(2027, 3, *at, 30)) for at in moments] == [True, True, False, True, False]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no day or time"),
        ("Mon-Fri 9-5 by appointment", "'by' is no day"),
        ("Mon 9", "'9' is not part"),
        ("6-10", "am or pm"),
        ("9-25", "no such time"),
        ("31 Feb", "no such date"),
        ("26-24 Dec", "ends before"),
        ("08/03/2027", "day or the month first"),
        ("Tue 8 March 2027", "no Tuesday"),
        ("Mon-Fri 9-5, Sat", "has no times"),
        ("Mon-Fri 9-5; 10-2", "has no days"),
        ("Mon-Fri 9-5, 10-2 Sat", "has no times"),
        ("Mon-Sat 9-5 except Wed 9-1", "unclear"),
        ("Apr-Sep Mon-Fri 9-5, Sat 10-2", "unclear"),
        ("Mon 9-5, closed Mon", "no day open"),
        ("Mon " * 300, "longer than"),
    ],
)
def test_what_cannot_be_read_whole_is_an_error_with_an_example(text, cause):
    with pytest.raises(InputError, match=f"{cause}.*write them like"):
        to_osm(text)


def test_any_run_of_words_gives_valid_osm_or_an_input_error():
    words = "Mon Sat weekends closed except , ; and - 9-5 10pm-2am 8 25th Dec March 2027 2027-03-08 PH 24/7"
    rng, read = random.Random(0), []
    for _ in range(5000):
        with suppress(InputError):
            read.append(to_osm(" ".join(rng.choices(words.split(), k=rng.randint(1, 6)))))
    assert len(read) > 300 and [osm for osm in read if not validate(osm)] == []
