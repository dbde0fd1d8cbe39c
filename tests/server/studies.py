import shutil

import yaml

ANSWERS = {"achieved": "yes", "understood": 4, "rating": 5}


def copy_of(study, folder, **settings):
    copy = shutil.copytree(study, folder / "study")
    given = yaml.safe_load((copy / "study.yaml").read_text())
    (copy / "study.yaml").write_text(yaml.safe_dump(given | settings))
    return copy
