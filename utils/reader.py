"""Read a results file as people really have them, and write forecasts for a spreadsheet."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from difflib import get_close_matches
from itertools import chain, islice, product
from operator import itemgetter
from pathlib import Path
from unicodedata import normalize
from warnings import warn
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd

from .matches import GOALS, ODDS, TEAMS, as_matches, refuse

MAX_MB = 100
# The headings that each column may have, best first, in lower case and without punctuation.
HEADINGS = {
    "date": "date matchdate gamedate dateplayed datetime dateutc utcdate kickoff",
    "home_team": "hometeam hometeamname homeside homeclub home team1 teama host hosts team",
    "away_team": "awayteam awayteamname awayside awayclub away team2 teamb visitor visitors team",
    "home_goals": "homegoals fthg hg homescore hometeamscore goalshome scorehome score1 home",
    "away_goals": "awaygoals ftag ag awayscore awayteamscore goalsaway scoreaway score2 away",
    "score": "ft fulltime ftscore fulltimescore finalscore score result",
    "neutral": "neutral neutralvenue",
    "season": "season",
    "division": "division div league competition",
} | {name: f"odds{name[5:]} {name[5:]}odds" for name in ODDS}
# football-data.co.uk's bookmakers, best first. A final c marks closing odds.
BOOKS = [[book + end for end in "hda"] for book in "psc avgc b365c ps p avg b365 wh iw".split()]
NEUTRAL = {"true": True, "yes": True, "y": True, "1": True}
NEUTRAL |= {"false": False, "no": False, "n": False, "0": False, "": False}

DASH = r" ?(?:[-:‐-―−]|\\xd[01]|\\x9[67]) ?"  # The bytes are dashes on a Mac and on Windows.
NOTE = rf"(?:[ ,*]|\([^()]*\)|\[[^][]*\]|a\.?e\.?t\.?|\b\d+{DASH}\d+ (?:on )?pens?\.?)*"
GOAL = rf"(?:\(\d+\) ?)?(\d+)(?:[.,]0+)?{NOTE}"
SCORE = rf"(?!\d+:\d\d)(?:\(\d+\) ?)?(0|[1-9]\d*){DASH}(0|[1-9]\d*){NOTE}"
UNPLAYED = rf"([pacv?]?)(?:{DASH})*\1?|vs?\.?|ppd|tb[acd]|n/?a|nan|.*\b(postp|aban|abd|canc|void).*"
CLOCK = r"t?\d\d?:\d\d.*|\b\d\d?(\.\d\d)? ?[ap]m"
FILLER = r"\(.*\)|(?<=\d)(st|nd|rd|th)|\bof\b|\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*"
ORDERS = ["%d %m", "%m %d"]
FORMULA = r"(?='*[-=+@\t\r])"


def text_rows(path: Path, encoding: str) -> Iterator[list[str]]:
    """The rows of a CSV or TSV file, with any undecodable byte spelt out, as in \\xe9."""
    text = path.read_bytes().decode(encoding, errors="backslashreplace")
    lines, separator = io.StringIO(text, newline=None), max(",;\t|", key=text[:20_000].count)
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row in rows:
            quoted_whole = len(row) == 1 and row[0].count(separator) > 2
            yield next(csv.reader(row, delimiter=separator)) if quoted_whole else row
    except csv.Error:
        raise ValueError(f"Row {rows.line_num}, or one above, has a stray quote.") from None


def sheets(path: Path, encoding: str) -> dict[str, Iterator[list[str]]]:
    """The rows of each sheet, as text. A text file is one sheet."""
    too_big = ValueError(f"{path.name} holds over {MAX_MB} MB. Keep only the matches you need.")
    if path.stat().st_size > MAX_MB * 1e6:
        raise too_big
    if path.suffix.lower() not in (".xlsx", ".xlsm", ".xls", ".ods", ".numbers"):
        return {path.name: text_rows(path, encoding)}
    from openpyxl import load_workbook

    try:
        with ZipFile(data := io.BytesIO(path.read_bytes())) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_MB * 1e6:
                raise too_big
        book = load_workbook(data, read_only=True, data_only=True).worksheets
    except (BadZipFile, KeyError, OSError, SyntaxError):
        raise ValueError(f"Cannot open {path.name}. Save it as .xlsx or as CSV UTF-8.") from None
    for sheet in book:
        sheet.reset_dimensions()  # A workbook's own account of its size may leave rows out.
    return {
        sheet.title: (["" if cell is None else str(cell) for cell in row] for row in sheet.values)
        for sheet in book
    }


def each(cells: pd.Series, read: Callable, *options: object) -> pd.Series:
    """Apply `read` to a column, once for each distinct value."""
    return cells.map({cell: read(cell, *options) for cell in cells.unique()})


def tidy(cell: str) -> str:
    """Text with plain spaces and accents, and without the quote that disarms a formula."""
    cell = re.sub(rf"^'{FORMULA}|[\u200b\ufeff]", "", normalize("NFC", cell))
    return " ".join(cell.replace(r"\xa0", " ").split())


def key(text: str) -> str:
    """Text without case, accents, spaces, punctuation or the ".1" that pandas adds to a repeat."""
    return re.sub(r"\.1$|[\W_]", "", normalize("NFKD", tidy(text).casefold()))


def locate(row: list[str], columns: dict[str, str]) -> dict[str, int]:
    """Where each column is, if this row is the header. Otherwise nothing."""
    heads, found = dict(enumerate(map(key, row))), dict[str, int]()
    wanted = {name: [key(head)] for name, head in columns.items()}
    wanted |= {name: known.split() for name, known in HEADINGS.items() if name not in columns}
    for name, known in (wanted | {name: [name] for name in chain(*BOOKS)}).items():
        places = [at for head in known for at in heads if heads[at] == head]
        if free := [at for at in places if at not in found.values()]:
            found[name] = free[0]
    if not found.keys() >= {"date", *TEAMS, *columns}:
        return {}
    pair = [at for at in heads if heads[at] in ("score", "goals")]
    if len(pair) == 2 and not found.keys() & GOALS:
        pair.sort(reverse=found["home_team"] > found["away_team"])
        found["home_goals"], found["away_goals"] = pair
    both = found.keys() >= set(GOALS) and "score" not in columns
    return {name: at for name, at in found.items() if name not in (["score"] if both else GOALS)}


def text_table(book: dict[str, Iterator[list[str]]], columns: dict[str, str]) -> pd.DataFrame:
    """The cells of the known columns, labelled by the row numbers that a spreadsheet shows."""
    tops = {name: list(islice(rows, 50)) for name, rows in book.items()}
    headers = {name: row for name in book for row in tops[name][::-1] if locate(row, columns)}
    if len(headers) > 1:
        raise ValueError(f"The sheets {list(headers)} all hold matches. Choose one with sheet=.")
    if not headers:
        fullest = max(chain(*tops.values()), key=lambda row: sum(map(bool, row)), default=[])
        raise ValueError(
            f"Needed the columns {list(dict.fromkeys(['date', *TEAMS, *columns]))} and scores, but "
            f'found {str(fullest):.400}. Name them, as in columns={{"home_team": "Hosts"}}. '
            'If the text looks garbled, save the file as CSV UTF-8 or pass encoding="utf-16".'
        )
    [(name, header)] = headers.items()
    found, first = locate(header, columns), tops[name].index(header) + 1
    if all(header.count(header[found[column]]) > 1 for column in ["date", *TEAMS]):
        raise ValueError(f"Row {first}: tables stand side by side. Put one below the other.")
    if others := [other for other in book if other != name and tops[other]]:
        warn(f'Read the sheet "{name}" only: {others} have no header for matches.', stacklevel=3)
    pick, padding = itemgetter(*found.values()), [""] * len(header)
    rows = enumerate(chain(tops[name], book[name]), 1)
    kept = {number: pick(row + padding) for number, row in rows if "".join(row).strip()}
    table = pd.DataFrame(list(kept.values()), list(kept), list(found)).apply(each, read=tidy)
    above = table.loc[:first]
    dated = above["date"].map(lambda cell: any(day(cell, order) for order in ORDERS))
    titles = above.index[~dated | above[TEAMS].eq("").any(axis=1)]
    return table[table.ne(table.loc[first]).any(axis=1)].drop(titles, errors="ignore")


def day(cell: str, order: str) -> datetime | None:
    """The date in a cell, if there is one. `order` settles dates like 07/09/24."""
    if re.fullmatch(r"[1-6]\d{4}([.,]\d+)?", cell):  # Excel's count of days
        return datetime(1899, 12, 30) + timedelta(int(cell[:5]))
    words = re.findall(r"\d+|[a-z]+", re.sub(f"{CLOCK}|{FILLER}", " ", cell.lower()))
    text = " ".join(word if word.isdigit() else word[:3] for word in words)
    for form in ["%Y %m %d", *map(" ".join, product([order, "%d %b", "%b %d"], ["%Y", "%y"]))]:
        with suppress(ValueError):
            date = datetime.strptime(text, form)
            if "%y" in form and date.year > datetime.now().year + 10:
                date = date.replace(year=date.year - 100)
            return date if 1850 < date.year < 2200 else None
    return None


def days(table: pd.DataFrame, dayfirst: bool | None) -> pd.Series:
    """The dates, all read in one order: the one stated, or else the one that fits more rows."""
    uk, us = (pd.to_datetime(each(table["date"], day, order)) for order in ORDERS)
    if dayfirst is None:
        cause = "the order of day and month is ambiguous: pass dayfirst=True or dayfirst=False"
        refuse(table[["date"]], ((uk < us) | (uk > us)) & (uk.count() == us.count()), cause)
        dayfirst = uk.count() >= us.count()
    dates, example = (uk, "16/08/2024") if dayfirst else (us, "08/16/2024")
    undated = each(table["date"], goals, GOAL, 1).isna() & table["home_goals"].isna()
    refuse(table[["date", *TEAMS]], dates.isna() & ~undated, f"expected a date like {example}")
    return dates.astype("datetime64[ns]")


def goals(cell: str, pattern: str, side: int) -> float:
    """One side's goals: missing if the cell marks an unplayed match, and -1 if it is unreadable."""
    if re.fullmatch(UNPLAYED, cell.lower()):
        return np.nan
    return float(found[side]) if (found := re.fullmatch(pattern, cell.lower())) else -1


def price(cell: str) -> float:
    """Decimal odds, or missing if the cell holds anything else."""
    with suppress(ValueError):
        if 1 < (odds := float(cell.replace(",", "."))) < np.inf:
            return odds
    return np.nan


def typed(text: pd.DataFrame, dayfirst: bool | None) -> pd.DataFrame:
    """Matches from their text. A row's odds come from the first bookmaker that has all three."""
    names = text.filter([*TEAMS, "season", "division"])
    garbled = names.apply(each, read=lambda name: "\\x" in name or "\ufffd" in name).any(axis=1)
    refuse(names, garbled, 'unreadable letters: save as CSV UTF-8, or try encoding="cp1252"')
    usual = {name.casefold(): name for name in text[TEAMS].stack().value_counts().index[::-1]}
    table = text[["date"]].join(text[TEAMS].apply(each, read=lambda name: usual[name.casefold()]))
    for side, name in enumerate(GOALS, 1):
        column, pattern, group = (name, GOAL, 1) if name in text else ("score", SCORE, side)
        table[name] = each(text[column], goals, pattern, group)
        cause = "unreadable score. If Excel made it a date, format the column as Text and retype it"
        refuse(text[[*TEAMS, column]], table[name] < 0, cause)
    table = table.assign(date=days(table, dayfirst)).join(names.drop(columns=TEAMS))
    if "neutral" in text:
        table["neutral"] = each(text["neutral"], lambda cell: NEUTRAL.get(cell.lower(), cell))
    if books := [text[book] for book in [ODDS, *BOOKS] if set(book) <= set(text)]:
        odds = pd.concat(book.apply(each, read=price).set_axis(ODDS, axis=1) for book in books)
        table = table.join(odds.dropna().groupby(level=0).first())
    return as_matches(table)[table.columns]


def misspelt(teams: pd.DataFrame) -> Iterator[str]:
    """A question about each rare name that is nearly a common one, unless the two teams meet."""
    counts = teams.stack().value_counts()
    for name, count in counts[counts <= 3].tail(100).items():
        rows = teams[teams.isin([name]).any(axis=1)]
        common = counts.index[counts > 2 * count].difference(rows.stack())
        for other in get_close_matches(name, common):
            ours, theirs = ({*map(key, team.split())} - {"fc", "afc"} for team in (name, other))
            a, b = "".join(sorted(ours - theirs)), "".join(sorted(theirs - ours))
            slip = sorted(a) == sorted(b) or get_close_matches(a, [b], cutoff=0.8)
            if slip and abs(len(a) - len(b)) < 2 and not re.search(r"\d|^i+$", a + b):
                yield f'Row {rows.index[0]}: is "{name}" a misspelling of "{other}"? Both are kept.'


def read_matches(
    path: str | Path,
    columns: dict[str, str] | None = None,
    dayfirst: bool | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8-sig",
) -> pd.DataFrame:
    """The matches in a CSV, TSV or xlsx file. docs/data.md explains the forms and options."""
    if unknown := [name for name in columns or {} if name not in HEADINGS]:
        raise ValueError(f"The keys of columns= must be among {list(HEADINGS)}, not {unknown}.")
    book = sheets(Path(path).expanduser(), encoding)
    if sheet is not None and sheet not in book:
        raise ValueError(f'There is no sheet "{sheet}". The file has {list(book)}.')
    text = text_table(book if sheet is None else {sheet: book[sheet]}, columns or {})
    byes = text[TEAMS].apply(each, read=key).isin(["bye", "tbc", "tbd", "tobeannounced"])
    notes = text[TEAMS].eq("").all(axis=1) | (text.ne("").sum(axis=1) == 1) | byes.any(axis=1)
    if left_out := text.index[notes].tolist():
        warn(f"Left out rows that do not name two teams: {str(left_out):.200}", stacklevel=2)
    if (text := text[~notes]).empty:
        raise ValueError("The file has a header, but no matches.")
    if "score" not in text and "home_goals" not in text:
        warn("Found no scores, so every match is unplayed. columns= can name them.", stacklevel=2)
        text = text.assign(score="")
    matches = typed(text, dayfirst)
    fixtures = matches[["date", *TEAMS]].dropna()
    if (repeats := fixtures.duplicated()).any():
        first = fixtures.eq(fixtures[repeats].iloc[0]).all(axis=1).idxmax()
        refuse(text.loc[fixtures.index, fixtures.columns], repeats, f"this repeats row {first}")
    for doubt in misspelt(matches[TEAMS]):
        warn(doubt, stacklevel=2)
    return matches.reset_index(drop=True)


def write_forecasts(table: pd.DataFrame, path: str | Path) -> None:
    """Save a CSV for Excel, with a quote before any text that it would run as a formula."""

    def as_text(cell: object) -> object:
        return re.sub(f"^{FORMULA}", "'", cell) if isinstance(cell, str) else cell

    unlabelled = table.index.name is None and table.index.inferred_type == "integer"
    table = table.reset_index(drop=unlabelled).map(as_text).rename(columns=as_text)
    table.to_csv(Path(path), index=False, encoding="utf-8-sig", lineterminator="\r\n")
