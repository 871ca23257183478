from argparse import ArgumentParser
from pathlib import Path

if __name__ == "__main__":
    configs = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.yaml"))}
    parser = ArgumentParser("python -m sparta.launch", description="Print a config's path.")
    parser.add_argument("config", choices=configs)
    print(configs[parser.parse_args().config])
