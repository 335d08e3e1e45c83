import numpy as np
import torch

from cuspid.networks.likeness import Likeness


def test_what_differs_between_views_of_one_photo_counts_for_little():
    torch.manual_seed(0)
    photos, light = torch.randn(40, 1, 8), torch.randn(40, 3, 1) * torch.eye(8)[0] * 5
    layer = Likeness(8, 1)
    layer.solve(photos + light, photos[:, 0, 1:2].sign(), np.full(3, 1 / 3), 0.1)
    plain = layer(photos[:, 0])
    assert (plain.sign() == photos[:, 0, 1:2].sign()).float().mean() > 0.9
    assert (layer(photos[:, 0] + 5 * torch.eye(8)[0]) - plain).abs().mean() < 0.1
