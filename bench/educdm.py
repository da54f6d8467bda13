"""Trains one of EduCDM's networks on one core, and prints the time to its best epoch as JSON.

usage: educdm.py neuralcd|kancd STEM [HIDDEN.csv]
"""

import importlib
import json
import sys
import time

import pandas as pd
import torch
from sklearn.metrics import roc_auc_score

BATCH, RATE, PATIENCE, MOST_EPOCHS = 256, 0.002, 2, 20
# NeuralCD starts saturated, and may stay at chance for several epochs before it learns.
CHANCE = 0.6


def main(model: str, stem: str, hidden_path: str | None = None) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(1)
    answers = pd.read_csv(f"{stem}.responses.csv").sample(frac=1, random_state=1)
    tags = pd.read_csv(f"{stem}.concepts.csv")
    hidden = pd.read_csv(hidden_path) if hidden_path else answers[:0]
    students = pd.Index(pd.concat([answers.student, hidden.student]).unique())
    items, concepts = pd.Index(tags.item.unique()), pd.Index(tags.concept.unique())
    matrix = torch.zeros(len(items), len(concepts))
    matrix[items.get_indexer(tags.item), concepts.get_indexer(tags.concept)] = 1

    def tensors(rows: pd.DataFrame) -> list[torch.Tensor]:
        who, what = torch.tensor(students.get_indexer(rows.student)), torch.tensor(items.get_indexer(rows.item))
        return [who, what, matrix[what], torch.tensor(rows.score.to_numpy()).float()]

    if model == "neuralcd":
        net = importlib.import_module("EduCDM.NCDM.NCDM").Net(len(concepts), len(items), len(students))
    else:
        net = importlib.import_module("EduCDM.KaNCD.KaNCD").Net(len(items), len(students), len(concepts), "gmf", 20)

    def auc(rows: pd.DataFrame) -> float:
        *inputs, scores = tensors(rows)
        with torch.no_grad():
            return float(roc_auc_score(scores, net.eval()(*inputs))) if len(rows) else 0.0

    stopping, training = answers[: len(answers) // 10], tensors(answers[len(answers) // 10 :])
    optimiser = torch.optim.Adam(net.parameters(), lr=RATE)
    spent, best_auc, best_epoch, result = 0.0, 0.0, 0, {}
    for epoch in range(1, MOST_EPOCHS + 1):
        start = time.process_time()
        net.train()
        for batch in torch.randperm(len(training[0])).split(BATCH):
            *inputs, scores = (column[batch] for column in training)
            optimiser.zero_grad()
            torch.nn.functional.binary_cross_entropy(net(*inputs), scores).backward()
            optimiser.step()
        spent += time.process_time() - start
        if (found := auc(stopping)) > best_auc:
            best_auc, best_epoch = found, epoch
            result = {"seconds": spent, "auc": auc(hidden), "rate": epoch * len(training[0]) / spent}
        elif epoch >= best_epoch + PATIENCE and best_auc > CHANCE:
            break
    print(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
