import http.client
import json

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import stacko
from stacko.agents.table import PlayerLeftError
from stacko.errors import StackoError
from stacko.web.lobby import Lobby
from stacko.web.server import MAX_REQUEST_BYTES

JSON = {"Content-Type": "application/json"}


class Screen:
    """Speaks to a server as the page does."""

    def __init__(self, server):
        self.address, self.view = server.server_address, {}
        self.ask("look")

    def request(self, method, path, body=None, headers=JSON):
        connection = http.client.HTTPConnection(*self.address, timeout=60)
        try:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return response.status, response.read().decode()
        finally:
            connection.close()

    def ask(self, action, **details):
        """None if the request is granted, or else its status and the reason."""
        seen = {key: self.view[key] for key in ("game", "moves") if key in self.view}
        status, text = self.request("POST", f"/api/{action}", json.dumps(seen | details))
        if status != 200:
            return status, json.loads(text)["error"]
        self.view = json.loads(text)
        return None

    def play(self, *moves):
        for move in moves:
            assert self.ask("move", move=move) is None

    @property
    def felt(self):
        return [block["position"] for block in self.view["turn"]["blocks"] if block["felt"]]


def broken(self, observation):
    raise ValueError("no idea")


@pytest.mark.parametrize(
    ("move", "status", "reason"),
    [
        ("pull 5a", 409, "below the highest complete layer"),
        ("place a", 409, "no block is in hand"),
        ("fall", 409, "the tower itself says"),
        ("uno 2 red", 409, "only straight after a two-handed move"),
        ("pul 1a", 400, "did you mean pull"),
    ],
)
def test_a_refused_move_gives_its_reason_and_changes_nothing(serve, move, status, reason):
    screen = Screen(serve(["human", "human"]))
    before, (got, why) = screen.view, screen.ask("move", move=move)
    screen.ask("look")
    assert got == status and reason in why and screen.view == before


def test_people_and_agents_keep_to_their_own_turns(serve):
    screen = Screen(serve(["human", "safe"]))
    assert screen.ask("advance") == (409, "no agent is to move")
    screen.play("pull 1a", "place b")
    assert screen.view["agent_to_move"] and screen.view["turn"] is None
    assert "an agent" in screen.ask("move", move="switch")[1]
    assert screen.ask("advance") is None and screen.view["clips"][0]["seat"] == 2


def test_a_screen_that_is_behind_cannot_move_and_then_catches_up(serve):
    server = serve(["human", "human"])
    one, other = Screen(server), Screen(server)
    one.play("pull 1a", "place b")
    assert other.ask("move", move="pull 3a")[0] == 412
    other.ask("look")
    assert [clip["move"] for clip in other.view["clips"]] == ["pull 1a", "place b"]
    assert Screen(server).view == other.view | {"clips": []}


def test_people_are_asked_about_a_foul_before_agents(serve):
    screen = Screen(serve(["human", "safe", "human"], **{"agents.notice_foul": 1}))
    screen.play("pull 1a two-handed")
    assert screen.view["callers"] == [3]
    assert "first the others call UNO" in screen.ask("move", move="place b")[1]
    assert "an agent's" in screen.ask("move", move="uno 2 red")[1]
    screen.ask("pass")
    assert screen.view["clips"][0]["move"].startswith("uno 2") and screen.view["turn"]["owed"] == 3


def test_a_foul_that_was_let_pass_cannot_be_called(serve):
    screen = Screen(serve(["human", "human"]))
    screen.play("probe 1a two-handed")
    screen.ask("pass")
    assert "let pass" in screen.ask("move", move="uno 2 red")[1]
    assert screen.ask("pass")[0] == 409 and screen.view["turn"]["owed"] == 1


def test_a_game_that_a_two_handed_placing_ends_waits_for_the_call(serve):
    # Nothing in reach matches the G4, so the next player loses unless the turn goes on.
    tower = "R1 R2 R3\nR1 R2 R3\nG4 R1 R2"
    for answer, details, over in (("pass", {}, True), ("move", {"move": "uno 2 red"}, False)):
        records, rules = [], {"tower.start": tower, "rules.no_match": "lose"}
        screen = Screen(serve(["human", "human"], on_record=records.append, **rules))
        screen.play("pull 1a", "place b two-handed")
        assert screen.view["callers"] == [2] and screen.view["result"] is None and not records
        assert screen.request("GET", "/record.json")[0] == 409
        assert screen.ask(answer, **details) is None
        assert bool(screen.view["result"]) == bool(records) == over


def test_the_die_is_rolled_only_once_a_two_handed_placing_is_let_pass(serve):
    screen = Screen(serve(["human", "human"], **{"rules.edition": "die"}))
    while screen.view["turn"]:
        turn = screen.view["turn"]
        block = next(one for one in turn["blocks"] if one["safe"])
        screen.play(f"pull {block['position']}")
        slot = screen.view["turn"]["slots"][0]["slot"]
        screen.play(f"place {slot}" + " two-handed" * (turn["owed"] == 1))
    assert screen.view["log"][-1]["kind"] == "place"
    screen.ask("pass")
    assert screen.view["log"][-1]["kind"] == "roll" and screen.view["turn"]


def test_a_feel_is_shown_only_on_the_turn_of_the_seat_that_felt_it(serve, loose):
    screen = Screen(serve(["human", "human"], "pybullet", **loose))
    screen.play("probe 2a")
    assert screen.felt == ["2a"]
    screen.play("pull 1a", "place b")
    assert screen.felt == [] and "loose" not in str(screen.view) and "tight" not in str(screen.view)


def test_a_loose_block_is_seen_to_give_under_a_persons_probe_but_not_an_agents(serve):
    def times_moved(screen):
        return sum(bool(key["rows"]) for key in screen.view["clips"][0]["keys"])

    for seed in range(20):
        server = serve(["careful", "human"], "pybullet", seed=seed)
        watcher = Screen(server)
        watcher.ask("advance")
        (entry,) = server.lobby._hosted.game.log
        if entry.feel.loose:
            break
    prober = Screen(serve(["human", "human"], "pybullet", seed=seed))
    prober.play(str(entry.move))
    assert times_moved(watcher) <= 1 < times_moved(prober)  # there and back takes two
    assert watcher.view["clips"][0]["words"] == f"probes {entry.block} at {entry.position}"


def test_a_resistance_is_told_only_to_the_hand_that_feels_it(serve, loose):
    server = serve(["human", "careful"], "pybullet", **loose)
    screen = Screen(server)
    screen.play("pull 1a")
    assert max(screen.view["clips"][0]["felt_n"]) > 0 and screen.view["turn"]["pull_felt"]
    screen.play("place b")
    while screen.view["turn"] is None:
        screen.ask("advance")
        assert not any(clip["felt_n"] for clip in screen.view["clips"])
    server = serve(["human", "human"], "pybullet", **loose)
    screen, behind = Screen(server), Screen(server)
    screen.play("pull 1a", "place b")
    behind.ask("look")
    assert [clip["felt_n"] for clip in behind.view["clips"]] == [None, None]


def test_the_resistance_on_show_has_the_hands_own_error(serve):
    server = serve(["human", "human"], "pybullet", **{"hand.force_sense": 0.5})
    screen = Screen(server)
    for _ in range(3):
        screen.play("probe 1b")
        entry = server.lobby._hosted.game.log[-1]
        shown = max(screen.view["clips"][0]["felt_n"])
        assert abs(shown - entry.feel.resistance_n) < abs(shown - entry.force_n)


def test_a_person_chooses_the_speed_of_a_pull(serve):
    server = serve(["human", "human"])
    screen = Screen(server)
    assert "only a pull has" in screen.ask("move", move="probe 1a", speed="slow")[1]
    assert screen.ask("move", move="pull 1a", speed="warp")[0] == 400
    screen.ask("move", move="pull 1b", speed="slow")
    braced = stacko.Technique("push", speed_mm_s=60, brace=True)  # as suits a centre block
    assert server.lobby._hosted.game.log[0].technique == braced


def test_each_block_that_may_not_be_pulled_has_its_reason(serve):
    screen = Screen(serve(["human", "human"]))
    screen.play("pull 1a", "place b")
    blocks = {block["position"]: block for block in screen.view["turn"]["blocks"]}
    assert blocks["3a"]["objection"] is None
    assert blocks["2a"]["objection"].startswith("G3 does not fit") and blocks["2a"]["reachable"]
    assert "in reach" in blocks["5a"]["objection"] and not blocks["5a"]["reachable"]
    assert not blocks["1b"]["safe"]


def test_a_lost_game_is_explained_when_someone_asks(serve):
    server = serve(["human", "human"], **{"rules.matching": False})
    screen = Screen(server)
    assert screen.ask("explain")[0] == 409
    screen.play("pull 1b", "place b", "pull 1a")
    assert screen.view["explanation"] is None
    screen.ask("explain")
    server.lobby._hosted.explanation._thread.join()
    screen.ask("look")
    assert screen.view["explanation"]["summary"][2].startswith("Seat 2 (human) was clumsy")
    screen.ask("new")
    assert screen.view["explanation"] is None


def test_towers_of_different_hidden_heights_look_the_same(serve):
    servers = [serve(["human", "human"], "pybullet", seed=seed) for seed in (123456, 654321)]
    one, other = (Screen(server) for server in servers)
    true = [server.lobby._hosted.game.frame().centres_mm for server in servers]
    assert np.abs(true[0] - true[1]).max() > 0.05
    assert one.view | {"game": ""} == other.view | {"game": ""}
    assert one.request("GET", "/record.json")[0] == 409
    assert "123456" not in json.dumps(one.view)


def test_a_new_game_seats_only_players_that_the_server_knows(serve):
    records = []
    screen = Screen(serve(["human", "safe"], on_record=records.append))
    screen.play("pull 1a")
    for seats, reason in (
        ([{"player": "human"}, {"player": "os:system"}], "no player 'os:system'"),
        ([{"player": "human"}], "2 to 10 players"),
        ([{"player": "human", "name": "n" * 25}] * 2, "24"),
    ):
        status, why = screen.ask("new", seats=seats)
        assert status == 400 and reason in why and not records
    name = "Zoë " + "\U0001f468\u200d\U0001f469\u200d\U0001f467" * 20
    screen.ask("new", seats=[{"player": "random"}, {"player": "human", "name": f" {name} "}] * 2)
    assert [seat["name"] for seat in screen.view["seats"]] == ["", name] * 2
    assert [(record.moves, record.ending) for record in records] == [(["pull 1a"], "unfinished")]


def test_an_agent_that_fails_stops_the_game_but_not_the_server(serve, monkeypatch):
    monkeypatch.setattr("stacko.agents.simple.Random.pull", broken)
    screen = Screen(serve(["random", "human"]))
    screen.ask("advance")
    assert "no idea" in screen.view["result"]["why"] and not screen.view["agent_to_move"]
    assert screen.ask("new") is None and screen.view["result"] is None


def test_a_screen_that_opens_after_the_fall_can_still_watch_it(serve):
    server = serve(["human", "human"], **{"rules.matching": False})
    screen = Screen(server)
    screen.play("pull 1b", "place b")
    before = screen.view
    screen.play("pull 1a")
    fall = Screen(server).view["fall"]
    assert before["fall"] is None and fall["poses"] == before["poses"]
    assert [clip["move"] for clip in fall["clips"]] == ["pull 1a", "fall"]
    screen.ask("look")
    assert screen.view["fall"] is None  # it is large, and this screen has it


def test_an_agent_that_leaves_stops_the_game(serve, monkeypatch):
    def leave(self, observation):
        raise PlayerLeftError("gone home")

    monkeypatch.setattr("stacko.agents.simple.Random.pull", leave)
    screen = Screen(serve(["random", "human"]))
    assert screen.ask("advance") is None and not screen.view["agent_to_move"]
    assert "gone home" in screen.view["result"]["why"]
    assert screen.view["result"]["otherwise"] == "No result"


def test_the_die_edition_rolls_by_itself(serve):
    screen = Screen(serve(["human", "human"], **{"rules.edition": "die"}))
    assert screen.view["log"][-1]["words"].startswith("rolls")
    assert screen.view["turn"]["phase"] == "pull"


@pytest.mark.parametrize(
    ("path", "body", "headers", "status"),
    [
        ("/api/look", "{}", {"Host": "localhost:1"}, 200),
        ("/api/look", "{}", {"Host": "elsewhere.example"}, 403),
        ("/api/look", "{}", {"Origin": "http://elsewhere.example"}, 403),
        ("/api/look", "{}", {"Origin": "null"}, 403),
        ("/api/look", "{}", {"Content-Type": "text/plain"}, 415),
        ("/api/look", "", {"Content-Length": str(MAX_REQUEST_BYTES + 1)}, 413),
        ("/api/look", "", {"Content-Length": "-1"}, 411),
        ("/api/look", "{", {}, 400),
        ("/api/look", "[]", {}, 400),
        ("/api/move", "{}", {}, 400),
        ("/api/other", "{}", {}, 404),
    ],
)
def test_requests_are_checked(serve, path, body, headers, status):
    screen = Screen(serve(["human", "human"]))
    assert screen.request("POST", path, body, JSON | headers)[0] == status


def test_only_the_page_is_served(serve):
    screen = Screen(serve(["human", "human"]))
    assert screen.request("GET", "/?from=a-bookmark")[0] == 200
    assert screen.request("GET", "/", headers={"Host": "elsewhere.example"})[0] == 403
    assert screen.request("GET", "/static/play.js")[0] == 404


VALUES = st.one_of(st.none(), st.booleans(), st.integers(), st.text(max_size=8), st.just([{}]))
MOVES = st.sampled_from(["pull 1a", "pull 2b two-handed", "place b", "uno 2 red", "switch"])
DETAILS = st.dictionaries(
    st.sampled_from(["move", "style", "speed", "gently", "seats"]), VALUES | MOVES
)


@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(st.sampled_from(Lobby.ACTIONS), DETAILS), max_size=6))
def test_any_request_is_granted_or_changes_nothing(requests):
    options = {"physics.engine": "ideal", "players": ["human", "human", "safe"], "tower.layers": 5}
    lobby = Lobby(stacko.load_scenario("classic", options), 0, None)
    for action, details in requests:
        before = lobby.handle("look", {})
        try:
            lobby.handle(action, {"game": before["game"], "moves": before["moves"], **details})
        except StackoError:
            assert lobby.handle("look", {}) == before
