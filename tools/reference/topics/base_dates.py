"""Dates and times."""

from datetime import UTC, date, datetime, timedelta
from functools import partial

from suite import EXACT, LAST_BITS, Source, Topic

CALENDAR = Source("calendar", "the Gregorian calendar of Python's datetime")


def build() -> Topic:
    t = Topic("base", "dates", "Dates, study days and times.")
    check = partial(t.check, tolerance=EXACT, source=CALENDAR)
    texts = ["1900-03-01", "1960-01-01", "2000-02-29", "2021-01-03", "2024-12-30", "2038-01-20"]
    days = [date.fromisoformat(text) for text in texts]
    t.code("texts <- c(" + ", ".join(f'"{text}"' for text in texts) + ")")

    check(
        "as.Date",
        "as.double(days <- as.Date(texts))",
        [(day - date(1970, 1, 1)).days for day in days],
        "Days since 1970, around leap years and past 2038",
    )
    check(
        "as.Date",
        'as.double(as.Date(c("1900-02-29", "2023-02-29", "2023-04-31"), "%Y-%m-%d"))',
        [None] * 3,
        "Days that do not exist are missing",
    )
    check(
        "as.Date",
        'format(as.Date(c(-1, 0, 23435), origin = "1960-01-01"))',
        [str(date(1960, 1, 1) + timedelta(n)) for n in (-1, 0, 23435)],
        "Days counted from 1960, as in transport files",
    )
    check(
        "as.Date",
        'format(as.Date(c("31/12/68", "01/01/69"), "%d/%m/%y"))',
        [str(datetime.strptime(text, "%d/%m/%y").date()) for text in ("31/12/68", "01/01/69")],
        "Years of two digits turn over between 68 and 69",
    )
    check(
        "as.Date",
        "format(days + 365)",
        [str(day + timedelta(365)) for day in days],
        "Adding 365 days",
    )
    check(
        "format",
        'format(days, "%G-%V-%u")',
        ["{}-{:02}-{}".format(*day.isocalendar()) for day in days],
        "ISO year, week and weekday",
    )
    check(
        "format",
        'as.double(format(days, "%j"))',
        [day.timetuple().tm_yday for day in days],
        "Day of the year",
    )
    gaps = [(later - earlier).days for earlier, later in zip(days, days[1:])]
    check("difftime", "as.double(difftime(days[-1], days[-6]))", gaps, "Days between dates")
    check(
        "difftime",
        'as.double(difftime(days[-1], days[-6], units = "weeks"))',
        [gap / 7 for gap in gaps],
        "Weeks between dates",
        tolerance=LAST_BITS,
    )
    check(
        "seq",
        'format(seq(as.Date("2024-02-01"), by = "2 weeks", length.out = 4))',
        [str(date(2024, 2, 1) + timedelta(weeks=2 * n)) for n in range(4)],
        "Visits every two weeks, across a leap day",
    )
    check(
        "seq",
        'format(seq(as.Date("2023-01-31"), by = "month", length.out = 3))',
        [str(date(2023, month, 1) + timedelta(30)) for month in (1, 2, 3)],
        "Monthly steps from a 31st, which by R's convention run over into the next month",
    )

    dose, sample = (
        datetime(2024, 2, 28, 22, 30, tzinfo=UTC),
        datetime(2024, 3, 1, 1, 15, tzinfo=UTC),
    )
    check(
        "as.POSIXct",
        'as.double(dose <- as.POSIXct("2024-02-28 22:30:00", tz = "UTC"))',
        dose.timestamp(),
        "Seconds since 1970",
    )
    check(
        "ISOdatetime",
        'as.double(drawn <- ISOdatetime(2024, 3, 1, 1, 15, 0, tz = "UTC"))',
        sample.timestamp(),
        "A time from its parts",
    )
    check(
        "difftime",
        'as.double(difftime(drawn, dose, units = "hours"))',
        (sample - dose) / timedelta(hours=1),
        "Hours after a dose, across a leap day",
    )
    stamp = "2024-03-10T01:30:00-0500"
    check(
        "strptime",
        f'format(strptime("{stamp}", "%Y-%m-%dT%H:%M:%S%z", tz = "UTC"))',
        f"{datetime.fromisoformat(stamp).astimezone(UTC):%F %T}",
        "An ISO 8601 time with an offset",
    )
    return t
