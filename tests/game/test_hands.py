"""Players such as `careful@child`, and `[hands.NAME]` tables."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stacko
from stacko.agents.table import Table
from stacko.errors import InputError
from stacko.game import Game, Scenario, load_record, load_scenario
from stacko.game.cautions import setting_cautions
from stacko.game.record import record_from_dict
from stacko.game.scenario import from_seat
from stacko.settings import HAND_MODELS, HandSettings

ADULT, CHILD = HandSettings(), HandSettings(model="child")
SMALL = {"tower.layers": 4, "rules.matching": False}
IDEAL = {"physics.engine": "ideal", "tower.layers": 5}


def hands(scenario):
    return [scenario.hand_of(seat + 1).model_dump() for seat in range(len(scenario.players))]


def hand_of(player, changes=None):
    return load_scenario("classic", {"players": [player, "safe"], **(changes or {})}).hand_of(1)


def test_a_model_is_the_same_hand_for_one_seat_as_for_all():
    assert hand_of("safe@child").model_dump() == CHILD.model_dump()
    assert hand_of("safe", {"hand.model": "child"}).model_dump() == CHILD.model_dump()
    assert hand_of("safe@human", {"hand.model": "child"}).model_dump() == ADULT.model_dump()


def test_a_named_hand_starts_from_the_scenarios_own():
    hand = hand_of("safe@shaky", {"hand.aim_deg": 5, "hands.shaky.tremor_mm": 0.7})
    assert (hand.aim_deg, hand.tremor_mm, hand.reflex_s) == (5, 0.7, ADULT.reflex_s)


def test_a_change_of_model_replaces_only_what_the_models_differ_in():
    changes = {"hand.aim_deg": 5, "hand.skin_friction": 0.5}
    child = hand_of("safe@child", changes)
    assert (child.aim_deg, child.skin_friction) == (CHILD.aim_deg, 0.5)
    assert hand_of("safe@human", changes).aim_deg == 5
    assert hand_of("safe@kid", changes | {"hands.kid.model": "Child"}) == child


def test_a_table_with_a_models_name_adjusts_that_model():
    child = hand_of("safe@CHILD", {"hands.child.max_force_n": 3})
    assert (child.max_force_n, child.reflex_s) == (3, CHILD.reflex_s)


_KEYS = st.fixed_dictionaries(
    {},
    optional={
        "model": st.sampled_from(list(HAND_MODELS)),
        "aim_deg": st.sampled_from([0, 2, 3, 7]),
        "tremor_mm": st.sampled_from([0.1, 0.15, 1]),
        "skin_friction": st.sampled_from([0.8, 1]),
    },
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(_KEYS, _KEYS, st.lists(st.sampled_from(["", "@others", "@child"]), min_size=2, max_size=4))
def test_every_seat_keeps_its_hand_in_a_record_and_in_each_seats_view(hand, named, seats):
    scenario = Scenario(hand=hand, hands={"others": named}, players=[f"safe{at}" for at in seats])
    stored = Scenario(**json.loads(scenario.model_dump_json()))
    assert hands(stored) == hands(scenario)
    assert hash(stored) == hash(scenario)
    for seat, own in enumerate(hands(scenario), start=1):
        view = from_seat(scenario, seat)
        assert view.hand.model_dump() == own
        assert hands(Scenario(**view.model_dump())) == hands(scenario)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"players": "safe@chlid,safe"}, r"neither a model nor a \[hands.NAME\].*child"),
        ({"players": "safe@,safe"}, "is not AGENT@HAND"),
        ({"players": "@child,safe"}, "is not AGENT@HAND"),
        ({"hands.kid.aim_deg": 11}, "hands.kid.aim_deg must be from 0 to 10"),
        ({"hands.kid.aim_deg": True}, "hands.kid.aim_deg must be a number"),
        ({"hands.kid.aim": 1}, "did you mean hands.kid.aim_deg"),
        ({"hands.kid": 1}, "hands.kid must be a table"),
        ({"hands.aim_deg": 1}, "hands.NAME.aim_deg"),
        ({"hands": 1}, "hands must be tables"),
        ({"hands.a b.aim_deg": 1}, "letters, digits"),
        ({"hands.kid.aim_deg": 1, "hands.Kid.aim_deg": 1}, "given twice"),
        ({"table.friction": 0.1, "table.tilt_deg": 6}, "table.friction = 0.1 .* 5.7 degrees"),
        ({"table.friction": 1, "blocks.friction": 0.1, "table.tilt_deg": 6}, "blocks.friction"),
    ],
)
def test_a_mistake_is_named(changes, words):
    with pytest.raises(InputError, match=words):
        load_scenario("classic", changes)


@pytest.mark.parametrize("players", ["safe,safe@weak", "safe@weak,safe"])
def test_a_weak_hand_in_any_seat_is_refused_at_the_start(players):
    scenario = load_scenario("classic", SMALL | {"players": players, "hands.weak.max_force_n": 0.1})
    with pytest.raises(InputError, match=r"^hands\.weak\.max_force_n must be at least"):
        Game(scenario, 0)


def test_each_move_is_made_with_the_hand_of_its_seat(tmp_path):
    changes = {"tower.start": "R1 R2 R3\nG1 G2 G3\nB1 B2 B3", "rules.matching": False}
    changes |= {"players": "safe,safe@thin", "hands.thin.finger_mm": 12}
    with Game(load_scenario("classic", changes), 0) as game:
        breadths, table = {1: set(), 2: set()}, Table(game, ["careful"] * 2)
        game.watch(lambda frame: breadths[game.to_move].add(round(frame.finger_size_mm[1], 6)))
        assert [game.observation(seat).scenario.hand.finger_mm for seat in (1, 2)] == [18, 12]
        while not breadths[2]:
            table.advance()
    assert breadths == {1: {18}, 2: {12}}

    record = game.record()
    record.save(tmp_path / "game.json", poses=False)
    loaded = load_record(tmp_path / "game.json")
    assert [hand.finger_mm for hand in loaded.hands] == [18, 12]
    with loaded.game() as again:
        assert again.record().pose_hash == record.pose_hash


def test_a_record_lists_each_hand_whole():
    record = stacko.play(
        seed=1, players=["safe@Child", "stacko.agents.simple:Safe"], settings=IDEAL
    )
    stored = record.to_dict()
    assert stored["players"][0] == "safe@child"
    assert stored["hands"] == [CHILD.model_dump(), ADULT.model_dump()]
    assert record_from_dict(stored) == record


def test_a_table_does_not_seat_a_player_at_another_hand():
    with Game(load_scenario("ideal", {"players": "safe@child,safe"}), 0) as game:
        Table(game, ["random", "safe"])
        with pytest.raises(InputError, match="seat 2 of this game does not have the hand"):
            Table(game, ["safe", "safe@child"])


def test_cautions_name_the_hands_that_play():
    changes = {"hands.a.tremor_mm": 2, "hands.idle.tremor_mm": 3, "hand.max_force_n": 9}
    cautions = setting_cautions(load_scenario("classic", changes | {"players": "safe@a,safe"}))
    assert [caution.split()[0] for caution in cautions] == ["hand.max_force_n", "hands.a.tremor_mm"]


def test_an_experiment_turns_each_hand_with_its_player(tmp_path):
    results = stacko.run(
        "classic",
        out=tmp_path / "run.sqlite",
        games=1,
        seed=1,
        workers=1,
        lineups=[["Safe@kid", "mine@child"]],
        agents={"mine": stacko.agents.Safe()},
        settings={"tower.layers": 2, "limits.max_blocks": 1, "hands.kid.model": "child"},
        sweep={"hands.kid.aim_deg": [1, 4]},
    )
    records = [results.record(game) for game in range(4)]
    by_hand = results.moves[results.moves["time_s"].gt(0) & results.moves["force_n"].gt(0)]
    assert len(by_hand) and by_hand["sway_estimated"].notna().all()
    assert {record.ending for record in records} <= {"limit", "collapse"}
    assert [(*record.players, *(hand.aim_deg for hand in record.hands)) for record in records] == [
        ("safe@kid", "mine@child", 1, CHILD.aim_deg),
        ("mine@child", "safe@kid", CHILD.aim_deg, 1),
        ("safe@kid", "mine@child", 4, CHILD.aim_deg),
        ("mine@child", "safe@kid", CHILD.aim_deg, 4),
    ]


def test_the_learner_and_its_opponents_keep_their_hands_in_any_seat():
    env = stacko.env.gym_env(["safe", "safe@flick"], settings={"players": "safe@child,safe"})
    seats = set()
    for seed in range(12):
        seats.add(seat := env.reset(seed=seed)[1]["seat"])
        models = [hand.model for hand in env.unwrapped.game.record().hands]
        assert (models.pop(seat - 1), models) == ("child", ["human", "flick"])
    assert seats == {1, 2, 3}


def test_advice_is_for_the_hand_of_the_seat_to_move(cli, tmp_path):
    def doubts(players):
        with Game(load_scenario("classic", SMALL | {"players": players}), 0) as game:
            game.record().save(tmp_path / "game.json", poses=False)
            notes = " ".join(stacko.advice.advise(game).notes)
        told = cli("advise", tmp_path / "game.json").err
        return ["fitted to the default blocks and hand" in text for text in (notes, told)]

    assert doubts("safe@child,safe") == [True, True]
    assert doubts("safe,safe@child") == [False, False]


def test_a_person_with_a_childs_hand_braces_a_probe_and_a_pull(cli, tmp_path):
    flags = ["--players", "human@child,human", "--record", tmp_path / "game.json"]
    typed = "probe 3a brace\n3a braced\nquit\n"
    ran = cli("play", "ideal", "--set", "rules.matching=false", *flags, stdin=typed)
    record = load_record(tmp_path / "game.json")
    assert [entry.technique.brace for entry in record.log] == [True, True]
    assert record.hands[0].model == "child" and ran.out.count("bracing with a finger") == 2


def test_a_single_pull_has_no_seats_to_give_hands_to(tmp_path):
    with pytest.raises(InputError, match="no use for hands"):
        stacko.run("single-pull", out=tmp_path / "run.sqlite", settings={"hands.a.aim_deg": 1})


def test_a_key_that_no_seats_hand_takes_cannot_be_swept(tmp_path):
    with pytest.raises(InputError, match=r"every seat.* ignores hand\.aim_deg"):
        stacko.run(
            "classic",
            out=tmp_path / "run.sqlite",
            settings={"players": "safe@child,safe@flick"},
            sweep={"hand.aim_deg": [1, 4]},
        )
