import copy

import pytest
import timm
import torch
from torch import nn

from cuspid.errors import CuspidError
from cuspid.networks.backbones import Normalise, create_backbone
from cuspid.networks.bdd import bdd
from cuspid.networks.dchp import dchp
from cuspid.networks.prototypes import PrototypeHead
from cuspid.networks.small_maps import hasten_small_maps


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(scope="module")
def untouched_resnet():
    return create_backbone("resnet18", pretrained=False, zero_init_last=False)


@pytest.fixture
def resnet(untouched_resnet):
    return copy.deepcopy(untouched_resnet)


def pixels():
    return torch.randint(0, 256, (3, 64, 64, 3), dtype=torch.uint8)


def test_densenet201_bdd_has_the_papers_parameter_counts():
    with torch.device("meta"):
        network = bdd(timm.create_model("densenet201", num_classes=0), classes=4)
    trainable = sum(p.numel() for p in network.parameters() if p.requires_grad)
    # Keras counts the running statistics of batch norm as parameters.
    total = sum(v.numel() for k, v in network.state_dict().items() if "num_batches" not in k)
    assert trainable == 267_268
    assert total == 18_593_604


def test_training_leaves_a_frozen_backbone_and_its_statistics_alone(resnet):
    network = bdd(resnet, classes=4).train()
    before = copy.deepcopy(network.frozen.state_dict())
    network(pixels())["logits"].sum().backward()
    torch.testing.assert_close(network.frozen.state_dict(), before)
    assert all(parameter.grad is None for parameter in network.frozen.parameters())


@pytest.mark.parametrize("layers", [0, 1, 6, 12, 17])
def test_suppression_stops_the_first_convolutions_and_changes_no_feature(resnet, layers):
    batch, head = pixels(), PrototypeHead(512, 6, 16)
    features = resnet.eval()(Normalise(resnet)(batch))
    network = dchp(resnet, head, suppressed=layers).eval()
    logits = network(batch)["logits"]
    logits.sum().backward()
    main_path = [
        layer
        for layer in network.modules()
        if isinstance(layer, nn.Conv2d) and layer.kernel_size != (1, 1)
    ]
    assert [layer.weight.grad is None for layer in main_path] == [n < layers for n in range(17)]
    torch.testing.assert_close(logits, head(features), rtol=1e-3, atol=1e-3)


def test_more_suppressed_layers_than_there_are_is_refused(resnet):
    with pytest.raises(CuspidError, match="has 17 layers"):
        dchp(resnet, PrototypeHead(512, 6, 16), suppressed=18)


def test_the_head_follows_equations_3_to_7():
    head, x = PrototypeHead(8, 3, prototypes=5, temperature=2), torch.randn(8)
    basis = torch.eye(5)
    composition = sum(max(0, x @ p) * e for p, e in zip(head.components, basis, strict=True))
    projected = head.projection.weight @ composition
    expected = torch.stack([projected @ category / 2 for category in head.categories.weight])
    torch.testing.assert_close(head(x), expected)


@pytest.mark.parametrize("options", [{}, {"prototypes": 0}, {"composition": False}])
def test_contributions_sum_to_the_logit(options):
    head, patches = PrototypeHead(8, 3, temperature=0.5, **options), torch.randn(2, 4, 8)
    torch.testing.assert_close(head.match(patches) @ head.votes(), head(patches))


@pytest.mark.parametrize("prototypes", [16, 32, 64])
def test_orthogonality_is_the_papers_loss_above_its_floor_and_sgd_removes_it(prototypes):
    head = PrototypeHead(32, 3, prototypes)
    papers = (head.components @ head.components.T - torch.eye(prototypes)).square().sum()
    torch.testing.assert_close(head.orthogonality_loss(), papers - max(prototypes - 32, 0))
    head.orthogonalise(100)
    assert head.orthogonality_loss() < 0.01


@pytest.mark.parametrize("stride", [1, 2])
@pytest.mark.parametrize("shape", [(1, 1), (2, 2), (4, 4), (5, 8)])
def test_the_quick_convolution_has_the_same_values_and_gradients(stride, shape):
    plain = nn.Conv2d(3, 5, 3, stride, padding=1, bias=False)
    quick = copy.deepcopy(plain)
    hasten_small_maps(quick)
    maps = torch.randn(2, 3, *shape, requires_grad=True)
    results = []
    for layer in (plain, quick):
        output = layer(maps)
        results.append([output, *torch.autograd.grad(output.sin().sum(), [maps, layer.weight])])
    assert "Taps" in results[1][0].grad_fn.name()
    torch.testing.assert_close(results[1], results[0])
