"""Reading results files, and writing forecasts."""

import csv
import warnings
import zipfile
from datetime import datetime, time

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from utils import reader
from utils.matches import GOALS, ODDS, TEAMS
from utils.reader import read_matches, write_forecasts

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

HEADER = "Date,Home,Away,Score\n"
PLAIN = HEADER + "17/08/2024,Ashby,Brook,2-1\n24/08/2024,Brook,Cole,0-3\n"
RIGHT = [["2024-08-17", "Ashby", "Brook", 2, 1], ["2024-08-24", "Brook", "Cole", 0, 3]]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "league.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_matches(path, **options)

    return read


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        book = Workbook()
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "league.xlsx")
        return str(tmp_path / "league.xlsx")

    return workbook


def listed(matches):
    return matches.assign(date=matches["date"].astype(str)).to_numpy().tolist()


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        "\ufeff" + PLAIN,
        PLAIN.lower().replace("ashby", "Ashby").replace("brook", "Brook").replace("cole", "Cole"),
        *(PLAIN.replace(",", separator) for separator in [";", "\t", "|", " , "]),
        *(PLAIN.replace("\n", ending) for ending in ["\r\n", "\r", "\n\n", "\n,,,\n", ",,\n"]),
        "Vale League\nUpdated,25/08/2024\n25/08/2024\n\n" + PLAIN,
        PLAIN.replace("24/08", HEADER + "24/08"),
        HEADER.join(PLAIN.splitlines(keepends=True)[1:]),
        "".join(f'"{line}"\n' for line in PLAIN.splitlines()),
        PLAIN.encode().replace(b"Brook,2", b"\xa0Brook,2"),
        PLAIN.encode().replace(b"-", b"\xd0"),
        PLAIN.encode().replace(b"-", b"\x96"),
        PLAIN.replace("Brook,2", " Brook\u00a0,2"),
    ],
)
def test_ways_of_saving(read, content):
    assert listed(read(content)) == RIGHT


@pytest.mark.parametrize(
    "header, row",
    [
        ("Date,HomeTeam,AwayTeam,FTHG,FTAG,HTHG,HTAG", "Ashby,Brook,2.0,1.0,0,0"),
        ("Date,Team 1,HT,FT,Team 2", "Ashby,0-0,2-1,Brook"),
        ("Date,Home,Score,Score,Away", "Ashby,2,1,Brook"),
        ("Date,Home,Score,Score.1,Away", "Ashby,2,1,Brook"),
        ("Date,Team,Goals,Team,Goals", "Ashby,2 (4),Brook,1 (3)"),
        ("Date,Away,Goals,Home,Goals", "Brook,1,Ashby,2"),
        ("Date,Home team,Away team,Home,Away,Result", "Ashby,Brook,2,1,H"),
    ],
)
def test_headings(read, header, row):
    assert listed(read(f"{header}\n2024-08-17,{row}")) == RIGHT[:1]


def test_naming_the_columns(read):
    text = PLAIN.replace(HEADER, "Tag,Heim,Gäste,Tore\n")
    with pytest.raises(ValueError, match="home_team.*Heim.*columns="):
        read(text)
    columns = {"date": "Tag", "home_team": "heim", "away_team": "Gäste", "score": "Tore"}
    assert listed(read(text, columns=columns)) == RIGHT
    with pytest.raises(ValueError, match="must be among"):
        read(text, columns={"Heim": "home_team"})
    with pytest.raises(ValueError, match="Needed.*season"):
        read(PLAIN, columns={"season": "Year"})


@pytest.mark.parametrize(
    "date",
    ["14/08/10", "8/14/2010", "14.08.2010 20:00", "2010-08-14T23:30:00-05:00", "14-Aug-10"]
    + ["Sat Aug 14 2010", "Saturday 14th August 2010 3pm", "August 14, 2010", "40404", "40404.6"],
)
def test_dates(read, date):
    assert read(f'{HEADER}"{date}",Ashby,Brook,2-1')["date"][0] == pd.Timestamp("2010-08-14")


def test_two_digit_years_are_not_far_in_the_future(read):
    assert read(HEADER + "30/07/66,Ashby,Brook,4-2")["date"][0].year == 1966


def test_one_order_for_the_whole_file(read):
    text = HEADER + "07/09/24,Ashby,Brook,2-1\n08/09/24,Brook,Cole,0-3\n"
    with pytest.raises(ValueError, match="Row 2.*ambiguous.*dayfirst="):
        read(text)
    assert list(read(text, dayfirst=True)["date"].dt.month) == [9, 9]
    assert list(read(text, dayfirst=False)["date"].dt.month) == [7, 8]
    assert list(read(text + "08/13/24,Cole,Ashby,1-1")["date"].dt.month) == [7, 8, 8]


@pytest.mark.parametrize("date", ["2022-19-22", "31/02/2024", "08/31/2024", "31 Aug", "", "TBC"])
def test_a_played_match_needs_a_real_date(read, date):
    with pytest.raises(ValueError, match="Row 5: expected a date"):
        read(f"{PLAIN}\n{date},Cole,Ashby,1-1")


def test_an_unplayed_match_may_lack_a_date(read):
    matches = read(PLAIN + "TBC,Cole,Ashby,\n,Cole,Ashby,")
    assert list(matches["date"].isna()) == [False, False, True, True]


@pytest.mark.parametrize(
    "score",
    ["3 - 2", "3:2", "3–2", "(4) 3–2 (2)", "3-2 (1-0)", "3-2 aet", "3-2 (a.e.t.)", "3-2*"]
    + ["3-2 AET, 4-3 on pens"],
)
def test_scores(read, score):
    assert listed(read(f'{HEADER}2024-08-17,Ashby,Brook,"{score}"'))[0][3:] == [3, 2]


@pytest.mark.parametrize("mark", ["", "P-P", "P - P", "A-A", "v", "-", "Postponed", "1-0 (aband.)"])
def test_unplayed(read, mark):
    matches = read(f"{PLAIN}31/08/2024,Cole,Ashby,{mark}")
    assert matches[GOALS].isna().sum(axis=1).tolist() == [0, 0, 2]


@pytest.mark.parametrize(
    "score",
    ["02-Jan", "2-1-2024", "45323", "02:01", "19:45", "H-W", "2", "3-4 pen. 1-1 a.e.t.", "2024-25"],
)
def test_what_is_not_a_score(read, score):
    with pytest.raises(ValueError, match="Row 4"):
        read(f"{PLAIN}31/08/2024,Cole,Ashby,{score}")


@pytest.mark.parametrize("row", ["Ashby,Brook,2,", "Ashby,Brook,1.5,1", "Ashby,,2,1", "A,A,2,1"])
def test_broken_rows(read, row):
    with pytest.raises(ValueError, match="Row 2"):
        read(f"Date,Home,Away,HG,AG\n2024-08-17,{row}")


def test_a_repeat_names_both_rows(read):
    with pytest.raises(ValueError, match="Row 4: this repeats row 2"):
        read(PLAIN + "2024-08-17,ASHBY,Brook,0-0")


def test_tables_side_by_side(read):
    with pytest.raises(ValueError, match="Row 1.*side by side"):
        read("".join(f"{line},,{line}\n" for line in PLAIN.splitlines()))


def test_a_stray_quote_swallows_no_matches(read):
    with pytest.raises(ValueError, match="stray quote"):
        read(PLAIN.replace("Ashby", '"Ashby'))


@pytest.mark.parametrize("row", ["Week 2", ",Week 2", "31/08/2024,Cole,BYE,", "31/08/2024,,,1-0"])
def test_rows_left_out_are_reported(read, row):
    with pytest.warns(UserWarning, match=r"Left out.*\[4\]"):
        assert listed(read(PLAIN + row)) == RIGHT


def test_a_file_without_scores_is_reported(read):
    with pytest.warns(UserWarning, match="no scores"):
        assert read(PLAIN.replace("Score", "Tore"))["home_goals"].isna().all()


@pytest.mark.parametrize("content", ["", HEADER, b"\x89PNG\0\xff"])
def test_no_matches(read, content):
    with pytest.raises(ValueError, match="Needed|no matches"):
        read(content)


@pytest.mark.parametrize("encoding", ["cp1252", "mac_roman", "utf-16"])
def test_other_encodings_are_stated_not_guessed(read, encoding):
    content = (HEADER + "2024-08-17,Mölby,Mälby,2-1\n").encode(encoding)
    with pytest.raises(ValueError, match="CSV UTF-8.*encoding="):
        read(content)
    assert listed(read(content, encoding=encoding))[0][1:3] == ["Mölby", "Mälby"]


def league(common, rare):
    rows = [f"2024-08-{day},{common},Cole,1-0\n" for day in range(10, 16)]
    return HEADER + "".join(rows) + f"2024-08-20,{rare},Cole,1-0"


@pytest.mark.parametrize("rare", ["MÖLBY TOWN", " Mölby  Town", "Mo\u0308lby Town"])
def test_one_team(read, rare):
    assert set(read(league("Mölby Town", rare))["home_team"]) == {"Mölby Town"}


@pytest.mark.parametrize("rare", ["Mölbey Town", "Molby Town", "Mölby Twon", "Mölby Town FC"])
def test_a_misspelling_is_pointed_out_and_kept(read, rare):
    with pytest.warns(UserWarning, match=f'Row 8: is "{rare}" a misspelling of "Mölby Town"'):
        assert read(league("Mölby Town", rare))["home_team"][6] == rare


@pytest.mark.parametrize(
    "names",
    ["Ashchester City/Ashchester United", "Team A/Team B", "Brook U12/Brook U13"]
    + ["Brook II/Brook III", "Ashfield Utd/Ashfield Wed", "North Ashby/South Ashby", "Coles/Dene"],
)
def test_different_clubs_are_not_queried(read, names):
    assert read(league(*names.split("/")))["home_team"].nunique() == 2


def test_optional_columns(read):
    matches = read(
        "Div;Season;Neutral;Date;Home;Away;FT;B365H;B365D;B365A;PSCH;PSCD;PSCA\n"
        "One;2024;Yes;2024-08-17;Ashby;Brook;2-1;2;3;4;2,1;3,1;4,1\n"
        "One;2024;;2024-08-18;Ashby;Cole;2-1;2;3;4;2,1;;4,1\n"
        "Two;2024;FALSE;2024-08-19;Cole;Brook;2-1;2;0;4\n"
    )
    np.testing.assert_equal(matches[ODDS].to_numpy(), [[2.1, 3.1, 4.1], [2, 3, 4], [np.nan] * 3])
    assert list(matches["neutral"]) == [True, False, False]
    assert list(matches["season"] + matches["division"]) == ["2024One", "2024One", "2024Two"]


SHEET = [
    ["Vale League"],
    [],
    [None, "Date", "Home", "Goals", "Goals", "Away"],
    [None, datetime(2024, 8, 17, 15), "Ashby", 2, 1, "Brook"],
    [None, "24/08/2024", "Brook", 0, 3, "Cole"],
]


def test_workbooks(workbook):
    with pytest.warns(UserWarning, match='"Results" only.*Table'):
        assert listed(read_matches(workbook(Table=[["Team", "Points"]], Results=SHEET))) == RIGHT
    path = workbook(First=SHEET, Second=SHEET[:-1])
    assert listed(read_matches(path, sheet="Second")) == RIGHT[:1]
    with pytest.raises(ValueError, match="First.*Second.*sheet="):
        read_matches(path)
    with pytest.raises(ValueError, match='no sheet "Third"'):
        read_matches(path, sheet="Third")


@pytest.mark.parametrize("score", [datetime(2024, 1, 2), time(2, 1)])
def test_a_score_that_excel_converted(workbook, score):
    rows = [[], ["Date", "Home", "Away", "Score"], [], ["2024-08-17", "Ashby", "Brook", score]]
    with pytest.raises(ValueError, match="Row 4.*Excel"):
        read_matches(workbook(Results=rows))


def test_other_spreadsheet_formats(tmp_path):
    (tmp_path / "old.xls").write_bytes(b"\xd0\xcf\x11\xe0")
    with pytest.raises(ValueError, match="Save it as .xlsx"):
        read_matches(tmp_path / "old.xls")


def test_size_limit(read, tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "MAX_MB", 1)
    with pytest.raises(ValueError, match="over 1 MB"):
        read(PLAIN + "\n" * 10**6)
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 2 * 10**6)
    with pytest.raises(ValueError, match="over 1 MB"):
        read_matches(tmp_path / "big.xlsx")


def test_forecasts_stay_text_and_read_back(read, tmp_path):
    names = ["=1+1", "+Ashby", "-Brook", "@Cole", "'=Dene", "'t Veld", "Mölby, Old"]
    table = pd.DataFrame({"date": pd.Timestamp("2024-08-17"), "home_team": names})
    table = table.assign(away_team="\tElm", home_goals=np.nan, away_goals=np.nan, edge=-0.25)
    write_forecasts(table, path := tmp_path / "forecasts.csv")
    assert path.read_bytes().startswith(b"\xef\xbb\xbfdate,")
    rows = list(csv.reader(path.read_text("utf-8-sig").splitlines()))
    assert rows[1] == ["2024-08-17", "'=1+1", "'\tElm", "", "", "-0.25"]
    assert not any(row[1].startswith(tuple("=+-@")) for row in rows)
    assert read_matches(path)[TEAMS].to_numpy().tolist() == [[name, "Elm"] for name in names]


def test_labels_are_written_as_text(tmp_path):
    table = pd.DataFrame({"=A": [0.5]}, index=pd.Index(["=B"], name="team"))
    write_forecasts(table, path := tmp_path / "chances.csv")
    assert path.read_text("utf-8-sig") == "team,'=A\n'=B,0.5\n"


def test_real_files(shared):
    warnings.filterwarnings("ignore", "Found no scores")
    folder = shared / "results-files"
    for right in pd.read_csv(folder / "EXPECTED.tsv", sep="\t").itertuples(index=False):
        if pd.isna(right.played):
            with pytest.raises(ValueError, match="Needed.*home_team.*found.*Opponent"):
                read_matches(folder / right.file)
            continue
        matches = read_matches(folder / right.file)
        played, dates = matches["home_goals"].count(), matches["date"].astype(str)
        found = (played, len(matches) - played, *matches[GOALS].sum(), dates.min(), dates.max())
        assert (right.file, *found) == right[:7]


def test_real_closing_odds(shared):
    paths = sorted((shared / "premier-league-odds").glob("*.csv"))
    assert paths
    for path in paths:
        odds, closing = (
            read_matches(path)[ODDS],
            pd.read_csv(path)[["PSCH", "PSCD", "PSCA"]].dropna(),
        )
        assert len(odds.dropna()) == 380
        np.testing.assert_allclose(odds.loc[closing.index], closing)
