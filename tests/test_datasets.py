import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pandas as pd
import pytest

import utils
from utils import datasets

FILES = {
    "results.csv": b"date,home_team,away_team,home_score,away_score,neutral\n"
    b"2001-02-03,Erewhon,Oz,1,1,TRUE\n",
    "shootouts.csv": b"date,home_team,away_team,winner\n2001-02-03,Erewhon,Oz,Oz\n",
}


def test_twelve_whole_seasons_with_one_name_per_club():
    matches = utils.load_premier_league()
    assert (len(matches), len(utils.teams_of(matches))) == (4560, 35)
    assert list(matches[["home_goals", "away_goals"]].sum()) == [7037, 5737]
    assert matches["date"].is_monotonic_increasing
    for season, rows in matches.groupby("season"):
        assert len(utils.teams_of(rows)) == 20 and len(utils.add_remaining_fixtures(rows)) == 380
        assert rows["odds_home"].count() == (380 if season == "2023-24" else 0)
        if season >= "2017-18":
            assert len(utils.load_ratings(season).loc[utils.teams_of(rows)].dropna()) == 20


def test_an_unknown_season_lists_the_known_ones():
    with pytest.raises(ValueError, match="Choose from 2017-18, "):
        utils.load_ratings("2015-16")


def test_dates_and_scores_agree_with_football_data(shared):
    theirs = pd.concat(map(utils.read_matches, (shared / "premier-league-odds").glob("*.csv")))
    ours, theirs = (
        sorted(table[["date", "home_goals", "away_goals"]].itertuples(index=False, name=None))
        for table in (utils.load_premier_league(), theirs)
    )
    assert ours == theirs


def test_the_real_internationals(shared):
    matches = utils.load_internationals()
    final = matches[matches["date"] == "2018-07-15"].query("home_team == 'France'")
    assert len(matches) == 49_520 and final[["home_goals", "away_goals"]].values.tolist() == [
        [4, 2]
    ]


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A stand-in for the source on this machine, whose `fault` can spoil a download."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = FILES[self.path[1:]]
            self.send_response(200)
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write({None: body, "cut": body[:20], "corrupt": body.upper()}[server.fault])

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.fault = None
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("FOOTBALL_BAYES_DATA", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(datasets, "INTERNATIONALS", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setattr(
        datasets, "SHA256", {name: hashlib.sha256(body).hexdigest() for name, body in FILES.items()}
    )
    yield server
    server.shutdown()
    server.server_close()


def test_a_download_is_kept_and_a_damaged_copy_is_replaced(server, tmp_path):
    (tmp_path / "results.csv").write_text("half a fi")
    match = utils.load_internationals().iloc[0]
    assert list(match[["home_goals", "neutral", "shootout_winner"]]) == [1, True, "Oz"]
    server.fault = "corrupt"
    assert len(utils.load_internationals()) == 1


@pytest.mark.parametrize("fault", ["cut", "corrupt", "offline"])
def test_a_failed_download_leaves_nothing_and_says_what_to_put_where(server, tmp_path, fault):
    server.fault = fault
    if fault == "offline":
        server.shutdown()
        server.server_close()
    with pytest.raises(OSError, match="results.csv and .*shootouts.csv in") as error:
        utils.load_internationals()
    assert str(tmp_path) in str(error.value) and not list(tmp_path.iterdir())
