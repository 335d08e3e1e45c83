from types import SimpleNamespace

import numpy as np

from cuspid.screening.conditions import check_conditions


def test_a_region_of_evidence_outweighs_one_stray_patch():
    evidence = np.zeros((1, 12, 16, 1), np.float32)
    evidence[0, 2, 2], evidence[0, 7:10, 10:13] = 1, 0.4
    model = SimpleNamespace(
        manifest=SimpleNamespace(labels=["ulcer"], thresholds={"ulcer": 0.5}),
        run=lambda: {"probabilities": np.array([[0.9]]), "evidence": evidence},
    )
    box = check_conditions(model, SimpleNamespace(inputs=lambda _: {})).findings["ulcer"]
    np.testing.assert_allclose(np.reshape(box, (2, 2)).mean(0), (11.5 / 16, 8.5 / 12))
