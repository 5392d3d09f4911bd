"""The made-up parts move by a plain rule of their own, from 0 to 1, and not by the pots' code."""

import re

import numpy as np
import pytest
from PIL import Image
from scipy.signal import lfilter

import mark1
from mark1.studies.calibration.calibrate import calibrate
from tests.decks import ideal_but

PARTS = {
    "straight": (lambda x: 1, lambda x: 1),
    "unequal": (lambda x: 1, lambda x: 0.8),
    "soft": (lambda x: 3.5 * (1 - x), lambda x: 4.5 * x),
    "log taper": (lambda x: 2.5 * x + 0.28,) * 2,
    "exponential": (lambda x: 4 * np.exp(-2.5 * x), lambda x: 3 * np.exp(-2 * (1 - x))),
}


def path(part, step, pulses, start):
    (up, down), places = PARTS[part], [start]
    for pulse in pulses:
        place = places[-1]
        places.append(min(1, max(0, place + pulse * step * (up if pulse > 0 else down)(place))))
    return np.array(places[1:])


def ramps(length, cycles=2):
    return np.tile(np.repeat([1, -1], length), cycles)


@pytest.fixture
def log(tmp_path):
    def write(name="pulses.csv", **columns):
        rows = [columns, *zip(*columns.values(), strict=True)]
        (tmp_path / name).write_text(
            "".join(",".join(map(str, row)) + "\n" for row in rows), "utf-8"
        )
        return tmp_path / name

    return write


@pytest.fixture
def noise():
    chance = np.random.default_rng(1)
    return lambda size, values: values + size * chance.normal(size=len(values))


@pytest.fixture
def pulses_from_20_to_120(log):
    return log(pulse=ramps(60), reading=20 + 100 * path("straight", 0.02, ramps(60), 0))


def replayed(file, pulses, preset="default"):
    """The mean of 50 pots from the middle of the range, on a machine configured with the file."""
    deck = mark1.Deck.from_arrays(np.eye(2, 49), [0, 1])
    machine, weights = mark1.Run.start(deck, mark1.configure(preset, file)).machine, []
    for pulse in pulses:
        machine.turn(np.full((1, 50), pulse))
        weights.append(machine.weights.mean())
    return np.array(weights) / 254 + 0.5


@pytest.mark.parametrize("part", PARTS)
def test_a_part_is_recovered_within_3_percent_from_noise_of_a_tenth(part, log, noise, tmp_path):
    pulses, unseen = ramps(1300), np.repeat([1, -1, 1, -1, 1], [300, 700, 1100, 150, 80])
    readings = 4700 - 0.3 * noise(0.1, path(part, 0.001, pulses, 0.3))
    calibrate(log(pulse=pulses, reading=readings), out=tmp_path / "part.toml")
    for preset in ("default", "ideal", "worn"):
        misses = replayed(tmp_path / "part.toml", unseen, preset) - path(part, 0.001, unseen, 0.5)
        assert abs(misses).max() < 0.03


def test_the_range_is_that_of_the_path_and_not_of_the_noise(log, noise):
    pulses = ramps(400, 3)
    fit = calibrate(log(pulse=pulses, reading=noise(0.04, path("straight", 0.001, pulses, 0.3))))
    found = fit.figures()
    assert (found["lower_reading"], found["upper_reading"]) == pytest.approx((0.3, 0.7), abs=0.006)
    assert found["scatter"] == pytest.approx(0.1, abs=0.005)
    assert found["pulses_up"] == pytest.approx(320, rel=0.01)
    assert found["training_step"] == pytest.approx(8 * 400 / 254, abs=0.5)
    assert len(fit.settings["pots.step_up"]) == 1
    assert fit.settings["pots.backlash"] == 0
    assert found["unresolved"] == ["pots.backlash", "pots.jitter", "pots.speed_spread"]


@pytest.mark.parametrize("own_ranges", [False, True])
def test_devices_give_the_spread_of_speeds_and_the_share_that_is_stuck(own_ranges, log, noise):
    speeds, pulses = [0.8, 0.9, 1.1, 1.2, 0], ramps(130)
    paths = [path("soft", 0.01 * speed, pulses, n / 5) for n, speed in enumerate(speeds)]
    readings = np.transpose([(1 + n * own_ranges) * (3 + each) for n, each in enumerate(paths)])
    file = log(
        device=list("abcde") * len(pulses),
        pulse=pulses.repeat(5),
        reading=noise(0.02, readings.ravel()),
    )
    fit = calibrate(file)
    assert fit.settings["pots.speed_spread"] == pytest.approx(np.std(speeds[:4], ddof=1), abs=0.02)
    assert fit.settings["pots.stuck"] == 0.2
    assert np.mean(fit.settings["pots.step_up"]) == pytest.approx(0.035 * 127, rel=0.04)
    assert "stuck: 'e'" in fit.toml()


def test_a_device_with_too_few_pulses_to_show_is_not_called_stuck(log, noise):
    pulses = [*ramps(130), *ramps(2)]
    readings = [*path("straight", 0.01, ramps(130), 0), *path("straight", 0.01, ramps(2), 0.5)]
    file = log(device=["a"] * 520 + ["b"] * 8, pulse=pulses, reading=noise(0.05, readings))
    assert calibrate(file).settings["pots.stuck"] == 0


def test_backlash_and_jitter_are_found(log, noise):
    machine = ideal_but({"pots.limit": 30, "pots.backlash": 4, "pots.jitter": 0.2}).machine
    pulses = ramps(80, 25)
    weights = [(machine.turn(np.full((1, 5), pulse)), machine.weights[0, 0])[1] for pulse in pulses]
    found = calibrate(log(pulse=pulses, reading=noise(0.05, weights))).settings
    assert found["pots.backlash"] == pytest.approx(4, abs=0.6)
    assert found["pots.jitter"] == pytest.approx(0.2, abs=0.04)


def test_slow_noise_is_not_taken_for_backlash(log, noise):
    for _ in range(3):
        slow = lfilter([1], [1, -0.98], noise(0.01, np.zeros(4000)))
        readings = noise(0.05, path("soft", 0.001, ramps(1000), 0) + slow)
        assert calibrate(log(pulse=ramps(1000), reading=readings)).settings["pots.backlash"] == 0


def test_readings_that_were_taken_before_their_pulses_give_the_same_part(log, noise):
    pulses = np.sign(noise(1, ramps(50) / 2))
    readings = [0.5, *path("straight", 0.05, pulses, 0.5)[:-1]]
    fit = calibrate(log(pulse=pulses, reading=noise(0.005, readings)))
    assert fit.settings["pots.step_up"] == pytest.approx([12.7], rel=0.01)
    assert fit.settings["pots.backlash"] == 0
    assert "before their row's pulse" in repr(fit)


def test_a_missing_or_wild_reading_is_left_out_and_its_pulse_still_counts(log):
    readings = list(path("straight", 0.02, ramps(60), 0))
    readings[10:15], readings[80] = [""] * 5, 9.9e37
    fit = calibrate(log(pulse=[0, *ramps(60)], reading=[0, *readings]))
    assert fit.settings["pots.step_up"] == pytest.approx([5.08], rel=1e-3)
    assert "Missing or wild readings left out of pulses.csv: 6." in fit.figures()["notes"]


def test_a_direction_that_was_hardly_measured_is_named(log):
    pulses = np.repeat([1, -1], [10, 50])
    fit = calibrate(log(pulse=pulses, reading=path("straight", 0.02, pulses, 0.8)))
    assert "pots.step_up is not resolved: these pulses crossed only 20%" in repr(fit)


def test_jitter_of_a_fifth_is_found_under_read_noise_of_a_hundredth(log, noise):
    pulses = ramps(45, 8)
    places = path("straight", 0.025, pulses * noise(0.2, np.ones(len(pulses))), 0)
    fit = calibrate(log(pulse=pulses, reading=noise(0.01, places)))
    assert fit.settings["pots.jitter"] == pytest.approx(0.2, abs=0.06)


def test_jitter_that_the_noise_hides_is_not_written_as_none(log, noise):
    pulses = ramps(300, 1)
    places = path("straight", 0.004, pulses * noise(0.2, np.ones(len(pulses))), 0)
    fit = calibrate(log(pulse=pulses, reading=noise(0.05, places)))
    assert "jitter = 0.05  # not resolved" in fit.toml()


def test_a_clean_log_resolves_all_that_one_device_can(pulses_from_20_to_120):
    fit = calibrate(pulses_from_20_to_120)
    assert fit.figures()["unresolved"] == ["pots.speed_spread"]
    assert fit.settings["pots.jitter"] == 0


def test_an_abrupt_reset_is_named_and_does_not_set_the_step(log, noise):
    up, down = 1 - 0.97 ** np.arange(1, 151), 0.6 * 0.97 ** np.arange(150)
    fit = calibrate(log(pulse=ramps(150, 1), reading=noise(0.005, np.append(up, down))))
    assert re.search("pots.step_down is not resolved: one pulse crosses (3[89]|4[012])%", repr(fit))
    assert fit.figures()["scatter"] < 0.01
    assert fit.settings["training.step"] == pytest.approx(8 / (0.015 * 254), rel=0.3)


def test_a_measured_part_takes_no_fraction_of_a_pulse(pulses_from_20_to_120, tmp_path):
    calibrate(pulses_from_20_to_120, out=tmp_path / "part.toml")
    deck = mark1.Deck.from_arrays(np.eye(2, 999), [0, 1])
    machine = mark1.Run.start(deck, mark1.configure("default", tmp_path / "part.toml")).machine
    machine.turn(np.full((1, 1000), 0.3))
    pulses = machine.weights / (254 / 50)
    assert set(pulses.round(2).flat) == {0, 1}
    assert pulses.mean() == pytest.approx(0.3, abs=0.05)


def test_devices_that_never_reach_an_end_give_the_spread_of_speeds(log, noise):
    speeds, pulses = [0.7, 1, 1.3], ramps(50)
    readings = np.concatenate([path("straight", 0.01 * speed, pulses, 0.1) for speed in speeds])
    names = np.repeat([*"abc"], len(pulses))
    fit = calibrate(log(device=names, pulse=np.tile(pulses, 3), reading=noise(0.003, readings)))
    assert fit.settings["pots.speed_spread"] == pytest.approx(0.3, abs=0.02)


def test_volts_count_by_their_sign_and_a_small_one_only_reads(log):
    pulses = np.ravel([(pulse, 0) for pulse in ramps(60)])
    volts = np.select([pulses > 0, pulses < 0], [1.2, -3.5], 0.1)
    fit = calibrate(log(pulse=volts, reading=path("straight", 0.02, pulses, 0)))
    assert fit.settings["pots.step_up"] == pytest.approx([5.08], rel=1e-3)
    assert "count as equal" not in repr(fit)


def test_pulses_of_unequal_size_are_named(log):
    volts = ramps(60) * np.linspace(1, 2, 240)
    fit = calibrate(log(pulse=volts, reading=path("straight", 0.02, ramps(60), 0)))
    assert "The pulses from 1 to 1.74895 all count as equal." in repr(fit)


HOURS = np.append(0, np.geomspace(0.002, 500, 80))
LAWS = {
    "power": lambda hours: 70 + 40 * (1 + hours / 0.01) ** -0.06,
    "power, to a reading of zero": lambda hours: 110 * (1 + hours / 0.01) ** -0.06,
    "decay": lambda hours: 70 + 40 * np.exp(-hours / 150),
    "decay, upward": lambda hours: 115 - 5 * np.exp(-hours / 20),
    "none": lambda hours: 110 + 0 * hours,
}


@pytest.mark.parametrize("law", LAWS)
def test_the_machine_drifts_as_the_part_did(law, pulses_from_20_to_120, log, noise):
    drift = log("drift.csv", hours=HOURS, reading=noise(0.3, LAWS[law](HOURS)))
    settings = calibrate(pulses_from_20_to_120, drift).settings
    assert bool(settings["drift.power"]) == law.startswith("power")
    deck = mark1.Deck.from_arrays([[0], [1]], [0, 1])
    run = mark1.Run.start(deck, mark1.configure(settings=settings | {"pots.levels": "off"}))
    run.weights = [[0.8 * 127, 0]]
    for hours in (0.1, 10, 1000):
        weight = run.changed({}, after=hours * 3600).weights[0, 0]
        assert 70 + 50 * weight / 127 == pytest.approx(LAWS[law](hours), abs=1)


@pytest.mark.parametrize(
    ("heading", "per_hour"),
    [
        ("Time (s)", 3600),
        ("time [ms]", 3.6e6),
        ("time/µs", 3.6e9),
        ("time_min", 60),
        ("days", 1 / 24),
    ],
)
def test_time_is_in_the_unit_of_its_heading(heading, per_hour, pulses_from_20_to_120, log):
    drift = log("drift.csv", **{heading: HOURS * per_hour}, reading=LAWS["decay"](HOURS))
    fit = calibrate(pulses_from_20_to_120, drift)
    assert fit.settings["drift.decay_h"] == pytest.approx(150, rel=0.01)
    assert "drift.toward" not in fit.figures()["unresolved"]


def test_time_without_a_unit_is_refused(pulses_from_20_to_120, log):
    with pytest.raises(mark1.InputError, match="'time' gives no unit"):
        calibrate(pulses_from_20_to_120, log("drift.csv", time=HOURS, reading=LAWS["decay"](HOURS)))


@pytest.mark.parametrize(
    ("hours", "said"),
    [
        (15, "drift.toward is not resolved: the log ends after 15 h 0 min, only .* extrapolated"),
        (0.1, "drift.decay_h is not resolved: no drift shows in 6 min"),
    ],
)
def test_a_short_drift_log_says_how_far_it_goes(hours, said, pulses_from_20_to_120, log, noise):
    times = np.linspace(0, hours, 50)
    drift = log("drift.csv", hours=times, reading=noise(0.2, LAWS["decay"](times)))
    assert re.search(said, repr(calibrate(pulses_from_20_to_120, drift)))


def test_drifting_devices_give_the_spread_of_exponents(pulses_from_20_to_120, log, noise):
    powers, starts = np.linspace(0.03, 0.07, 8), np.array([100, 110, 105, 115, 115, 105, 110, 100])
    readings = 70 + (starts - 70) * (1 + HOURS[:, None] / 0.01) ** -powers
    drift = log(
        "drift.csv",
        hours=HOURS.repeat(8),
        device=[*range(8)] * 81,
        reading=noise(0.1, readings.ravel()),
    )
    found = calibrate(pulses_from_20_to_120, drift).settings
    assert found["drift.power"] == pytest.approx(0.05, rel=0.08)
    assert found["drift.power_spread"] == pytest.approx(powers.std(ddof=1) / 0.05, abs=0.06)


def test_a_wandering_part_gives_a_walk(pulses_from_20_to_120, log, noise):
    readings = noise(0.05, 70 + np.cumsum(noise(0.2, np.zeros(4000))))
    found = calibrate(pulses_from_20_to_120, log("d.csv", hours=range(4000), reading=readings))
    assert found.settings["drift.walk"] == pytest.approx(0.2 * 2.54, rel=0.2)


def test_drift_in_another_unit_is_taken_as_a_share(pulses_from_20_to_120, log):
    drift = log("drift.csv", hours=HOURS, reading=(1 + HOURS / 0.01) ** -0.06)
    fit = calibrate(pulses_from_20_to_120, drift)
    assert [
        fit.settings[f"drift.{name}"] for name in ("power", "onset_s", "toward")
    ] == pytest.approx([0.06, 36, 0], rel=0.01)
    assert "another unit" in repr(fit)


@pytest.mark.parametrize(
    ("columns", "said"),
    [
        ({"volts": ramps(9), "reading": range(36)}, "no column 'pulse'. Its headings are: volts"),
        ({"pulse": [1, 1, "", -1, -1], "reading": range(5)}, "row 4, column 'pulse'"),
        ({"pulse": [1, 1, -1, -1], "reading": [1, 2, "1,5", 1]}, "row 4, does not have one cell"),
        ({"pulse": [1, 1, -1, -1], "reading": [1, 999, '"1,001"', 1]}, "decimals or thousands"),
        ({"pulse": [], "reading": []}, "no rows"),
        ({"pulse": [1, 1, -1, -1], "reading": [1, 2, "3 k", 1]}, "row 4, column 'reading'"),
        ({"pulse": [1] * 9, "reading": range(9)}, "both"),
        ({"pulse": [1, -1], "reading": [1, 2]}, "fewer than 4"),
        ({"pulse": ramps(9), "reading": [5] * 36}, "do not follow"),
        ({"pulse": ramps(99), "reading": np.random.default_rng(0).random(396)}, "do not follow"),
        (
            {"pulse": ramps(2), "reading": range(8), "device": [*"aaaaaaa", ""]},
            "row 9, column 'dev",
        ),
    ],
)
def test_a_log_that_cannot_be_fitted_is_told_why(columns, said, log):
    with pytest.raises(mark1.InputError, match=said):
        calibrate(log(**columns))


@pytest.mark.parametrize("taken", ["part.toml", "part.png"])
def test_no_file_is_ever_replaced(taken, pulses_from_20_to_120, tmp_path):
    (tmp_path / taken).write_text("mine")
    with pytest.raises(mark1.InputError, match="never replaced"):
        calibrate(pulses_from_20_to_120).save(tmp_path / "part.toml")
    assert {file.name for file in tmp_path.iterdir()} == {"pulses.csv", taken}
    assert (tmp_path / taken).read_text() == "mine"


def test_a_part_of_few_pulses_learns_with_the_file_alone(log, shapes, tmp_path):
    pulses = log(pulse=ramps(25), reading=path("straight", 0.05, ramps(25), 0))
    calibrate(pulses, out=tmp_path / "part.toml")
    run = mark1.train(shapes[0], test=shapes[1], config=tmp_path / "part.toml")
    assert run.test_accuracy > 0.97


def test_the_command_ends_with_one_that_trains_such_a_machine(cli, pulses_from_20_to_120):
    said = cli("calibrate", pulses_from_20_to_120, "--out", "parts/mine.toml")
    _, *words = said.out.splitlines()[-1].split()
    assert cli(*words, "--epochs", 1, "--set", "cards.count=5", "--out", "run").status == 0
    assert mark1.load("run").config.pots.step_up == pytest.approx([5.08], rel=1e-3)
    assert Image.open("parts/mine.png").width > 500
    again = cli("calibrate", pulses_from_20_to_120, "--json").json
    assert (again["config"], again["upper_reading"]) == ("part.toml", pytest.approx(120, abs=0.1))


def test_an_instruments_own_headings_are_named_and_label_the_plot(cli, log):
    readings = 20 + 100 * path("straight", 0.02, ramps(60), 0)
    pulses = log(**{"Pulse": range(240), "V (V)": 2.5 * ramps(60), "G (uS)": readings})
    drift = log("drift.csv", **{"t (s)": HOURS * 3600, "G (uS)": LAWS["decay"](HOURS)})
    assert "--pulse" in cli("calibrate", pulses, "--reading", "G").err
    names = ["--pulse", "V", "--reading", "G (uS)", "--time", "t"]
    settings = cli("calibrate", pulses, "--drift", drift, *names, "--json").json["settings"]
    assert settings["drift.decay_h"] == pytest.approx(150, rel=0.01)
    svg = calibrate(pulses, drift, pulse="V", reading="G", time="t").plot().svg.decode()
    assert ">G (uS)<" in svg
    assert ">t (s)<" in svg
