"""aihwkit's half of `benchmarks.aihwkit_comparison`, which runs this in aihwkit's interpreter.

It reads pickled calls from stdin and writes their pickled results to stdout. Weights are in steps.
"""

import pickle
import sys
import time
from typing import Any

import numpy as np
import torch
from aihwkit.inference import PCMLikeNoiseModel
from aihwkit.nn import AnalogLinear
from aihwkit.optim import AnalogSGD
from aihwkit.simulator.configs import PiecewiseStepDevice, SingleRPUConfig
from aihwkit.simulator.tiles import AnalogTile

LIMIT = 127


def configured(part: dict[str, Any]) -> SingleRPUConfig:
    """The part that these `pots` settings describe, with an exact sum and no other flaw."""
    # Its table is the move of a whole pulse, and ours the rate: they agree at a pulse's middle.
    places, moves = np.linspace(-LIMIT, LIMIT, 61), []
    for table, way in ((part["step_up"], 1), (part["step_down"], -1)):
        nodes = np.linspace(-LIMIT, LIMIT, len(table))
        middles = places + way * np.interp(places, nodes, table) / 2
        moves.append(np.interp(middles, nodes, table).tolist())
    config = SingleRPUConfig(
        device=PiecewiseStepDevice(
            piecewise_up=moves[0],
            piecewise_down=moves[1],
            dw_min=1 / LIMIT,
            dw_min_dtod=part["speed_spread"],
            dw_min_std=part["jitter"],
            w_min=-1,
            w_max=1,
            w_min_dtod=0,
            w_max_dtod=0,
            up_down_dtod=0,
        )
    )
    config.forward.is_perfect = config.backward.is_perfect = True
    return config


def pulse_size(config: SingleRPUConfig) -> float:
    """The learning rate that asks for one pulse: aihwkit goes by the middle of the table."""
    table = config.device.piecewise_up
    return config.device.dw_min * table[len(table) // 2]


def respond(part: dict[str, Any], pulses: list[float], devices: int) -> list[list[float]]:
    """Each device's weight after each pulse. A pulse under 1 is given with that probability."""
    config = configured(part)
    config.update.desired_bl = 1
    config.update.update_bl_management = config.update.update_management = False
    tile, paths = AnalogTile(devices, 1, config).tile, []
    tile.set_weights(torch.zeros(devices, 1))
    tile.set_learning_rate(pulse_size(config))
    for pulse in pulses:
        tile.update(torch.ones(1, 1), torch.full((1, devices), -pulse), False)
        paths.append((tile.get_weights()[:, 0] * LIMIT).tolist())
    return paths


def drift(weights: list[float], powers: list[float], onset_s: float, seconds: float) -> list[float]:
    """The weights after a time, by its model of phase-change memory, without its read noise."""
    model = PCMLikeNoiseModel(t_0=onset_s, read_noise_scale=0.0)
    exact = [torch.tensor(each, dtype=torch.float64) for each in (weights, powers)]
    return model.apply_drift_noise_to_conductance(*exact, seconds).tolist()


def train(
    part: dict[str, Any], inputs: Any, classes: Any, step: float, epochs: int, through: str
) -> tuple[list[Any], float]:
    """The classic rule, card by card. Returns each epoch's weights, and the processor's seconds.

    `through` is "tile", straight to its C++, or "layer", as its examples train.
    """
    cards, units = list(torch.tensor(inputs)[:, None]), max(classes) + 1
    targets = 2 * np.eye(units, dtype=np.float32)[classes] - 1
    config, history, seconds = configured(part), [], 0.0
    layer = AnalogLinear(len(inputs[0]), units, bias=False, rpu_config=config)
    optimiser = AnalogSGD(layer.parameters(), lr=step * pulse_size(config))
    tile = next(layer.analog_tiles()).tile
    tile.set_weights(torch.zeros(units, len(inputs[0])))
    tile.set_learning_rate(step * pulse_size(config))
    for _ in range(epochs):
        started = time.process_time()
        for card in np.random.default_rng().permutation(len(cards)).tolist():
            x, wanted = cards[card], targets[card]
            sums = (
                tile.forward(x, False, False, False, True, False) if through == "tile" else layer(x)
            )
            wrong = wanted * sums.detach().numpy() <= 0
            if not wrong.any():
                continue
            gradient = torch.from_numpy(-wanted * wrong)
            if through == "tile":
                tile.update(x, gradient, False)
            else:
                optimiser.zero_grad()
                sums.backward(gradient)
                optimiser.step()
        seconds += time.process_time() - started
        history.append((tile.get_weights() * LIMIT).tolist())
    return history, seconds


if __name__ == "__main__":
    torch.set_num_threads(1)
    calls = pickle.load(sys.stdin.buffer)
    pickle.dump([globals()[name](*arguments) for name, *arguments in calls], sys.stdout.buffer)
