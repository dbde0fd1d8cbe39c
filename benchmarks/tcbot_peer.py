"""Time TC-Bot's own dialogue loop, from a checkout of MiuLab/TC-Bot. It needs Python 2.7 with NumPy.

    python2.7 tcbot_peer.py CHECKOUT DATA/tcbot SECONDS

Its rule agent, tracker and user run as published, at their fastest: no text, no printing and no noise.
Prints agent turns a second twice: with the observation that its DQN would be given, and without.
"""

import importlib
import json
import os
import sys
import time


class Silent:
    def convert_diaact_to_nl(self, *_):
        return ""


def main(checkout, folder, seconds):
    table, goals = (read_json(os.path.join(folder, name)) for name in ("table.json", "goals.json"))
    os.chdir(os.path.join(checkout, "src"))
    sys.dont_write_bytecode = True
    sys.path.insert(0, ".")
    system, agents, users, config = (
        importlib.import_module("deep_dialog." + name)
        for name in ("dialog_system", "agents", "usersims", "dialog_config")
    )
    config.run_mode = 3
    data = "deep_dialog/data/"
    values = {slot: sorted({row[slot] for row in table if slot in row}) for slot in set().union(*table)}
    table = dict(enumerate(table))
    acts, slots = system.text_to_dict(data + "dia_acts.txt"), system.text_to_dict(data + "slot_set.txt")
    settings = {
        "max_turn": 40, "epsilon": 0, "agent_run_mode": 3, "agent_act_level": 0, "slot_err_probability": 0,
        "slot_err_mode": 0, "intent_err_probability": 0, "simulator_run_mode": 3, "simulator_act_level": 0,
        "learning_phase": "all",
    }  # fmt: skip
    agent = agents.RequestBasicsAgent(table, acts, slots, settings)
    user = users.RuleSimulator(values, acts, slots, {"all": goals}, settings)
    agent.set_nlg_model(Silent())
    user.set_nlg_model(Silent())
    manager = system.DialogManager(agent, user, acts, slots, table)
    settings.update(trained_model_path=None, warm_start=0)
    observe = agents.AgentDQN(table, acts, slots, settings).prepare_state_representation
    play(manager, 8, observe)  # its lookups are cached, so let the cache fill
    print(json.dumps([play(manager, seconds, observe), play(manager, seconds, lambda state: None)]))


def play(manager, seconds, observe):
    turns, start = 0, time.time()
    while time.time() - start < seconds:
        manager.initialize_episode()
        over = False
        while not over:
            over, _ = manager.next_turn(record_training_data=False)
            observe(manager.state)
            turns += 1
    return turns / (time.time() - start)


def as_bytes(mapping):
    """TC-Bot expects byte strings."""
    return {
        str(key): value.encode("utf-8") if hasattr(value, "encode") else value
        for key, value in mapping.items()
    }


def read_json(path):
    with open(path) as file:
        return json.load(file, object_hook=as_bytes)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], float(sys.argv[3]))
