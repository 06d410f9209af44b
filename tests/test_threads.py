"""One Workbench, shared by threads from its first call, answers as it does alone."""

import json
import subprocess
import sys
from importlib.resources import files

from workbench import Workbench

DEMO = files("workbench.gold") / "demo"
CHINESE = "冰川是在重力作用下缓慢移动的冰体。冰川融化使海平面上升，科学家研究冰川的变化。"

SCRIPT = """
import gc, json, sys
from concurrent.futures import ThreadPoolExecutor
from workbench import Workbench

made = []

class Mine:
    def __init__(self):
        made.append(self)

    def __call__(self, text):
        return text.split()[:3]

def extract(call):
    return repr(bench.extract(**call | ({"method": Mine} if call["method"] == "mine" else {})))

sys.setswitchinterval(1e-4)
bench = Workbench()
with ThreadPoolExecutor(int(sys.argv[1])) as pool:
    found = list(pool.map(extract, json.load(sys.stdin)))
print(json.dumps([found, len(made), gc.isenabled()]))
"""


def test_eight_threads_get_the_serial_results(tmp_path, tagger):
    bench, texts = Workbench(), {}
    for lang in "en", "fi", "el":
        bench.build_gold(lang, "set", DEMO / f"{lang}.xml", min_links=2, jobs=1)
        texts[lang] = [document.text for document in bench.gold("set", lang).documents[:8]]
    texts["en"][0] = " ".join(texts["en"])  # a long text is cut in another way
    (tmp_path / "zh.txt").write_text("\n".join([CHINESE] * 50), "utf-8")
    for lang, tokenizer in ("zh", None), ("zz", "sentencepiece"):
        bench.add_language(lang, tmp_path / "zh.txt", tokenizer=tokenizer, jobs=1)
        texts[lang] = [CHINESE[start:] for start in range(8)]
    bench.build_index(DEMO / "en.xml", "en", jobs=1)
    _, kea, _ = bench.train("set", "en", "ranker,kea,indoc+qpp", name="mine", limit=4, jobs=1)
    ways = [{"lang": lang, "method": name} for lang in texts for name in ("ranker", "likey")]
    ways += [{"lang": "en", "method": name, "model": "mine"} for name in ("ranker", "indoc+qpp")]
    ways += [{"lang": "en", "method": None, "model": kea["folder"]}]
    ways += [{"lang": "en", "method": "ranker", "base_forms": True, "exclude": ["ice"]}]
    others = "mine", "tfidf:candidates=pos", "topicrank", "yake", "rake"
    ways += [{"lang": "en", "method": name} for name in others]
    calls = [way | {"text": text} for way in ways for text in texts[way["lang"]]]
    calls += [{"lang": "auto", "method": None, "text": text} for text in texts["el"]]

    def answers(threads):
        command = [sys.executable, "-c", SCRIPT, str(threads)]
        output = subprocess.check_output(command, input=json.dumps(calls), text=True, timeout=200)
        return json.loads(output)

    found, instances, collects = answers(8)  # first, so that the index's cache is empty

    assert (instances, collects) == (1, True)
    assert found == answers(1)[0]
