"""`stancewatch triton-repo`"""

import argparse
from pathlib import Path

from stream_app.config import load_settings
from stream_app.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new folder, or an earlier repository to replace")
    parser.add_argument("--gpu", action="store_true", help="fp16 graphs for Triton's onnxruntime backend")
    parser.add_argument("--model", type=Path, metavar="DIR", help="an adapted or retrained model")
    parser.add_argument(
        "--instances", type=int, default=2, metavar="N", help="encoders to run: one a core, or per GPU (default: 2)"
    )


def run(args: argparse.Namespace) -> None:
    from stream_app.enrich import Model
    from stream_app.triton.repository import write_repository

    if args.instances < 1:
        raise UsageError("--instances should be 1 or more")
    model = Model.unadapted(load_settings(model=args.model).model)
    write_repository(model, args.folder, gpu=args.gpu, instances=args.instances)
    print(f"Wrote weights {model.weights_version}. Serve them with: tritonserver --model-repository={args.folder}")
