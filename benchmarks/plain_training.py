"""Both papers' recipes as a plain PyTorch loop: timm, torchvision's transforms and a DataLoader.

It shares no training code with Cuspid. Frozen layers get no gradient here either.
"""

from collections import Counter

import timm
import torch
from PIL import Image
from torch import nn
from torch.utils.data import DataLoader, WeightedRandomSampler
from torchvision.transforms import v2

TO_FLOAT = [v2.ToImage(), v2.ToDtype(torch.float32, scale=True)]
NORMALISE = v2.Normalize(timm.data.IMAGENET_DEFAULT_MEAN, timm.data.IMAGENET_DEFAULT_STD)


class Photos(torch.utils.data.Dataset):
    def __init__(self, files, size, *changes, noise=()):
        self.files = files
        self.transform = v2.Compose(
            [v2.Resize((size, size)), *changes, *TO_FLOAT, *noise, NORMALISE]
        )

    def __len__(self):
        return len(self.files)

    def __getitem__(self, index):
        path, label = self.files[index]
        return self.transform(Image.open(path).convert("RGB")), label


class Dchp(nn.Module):
    def __init__(self, classes):
        super().__init__()
        self.resnet = net = timm.create_model("resnet18.tv_in1k", pretrained=True, num_classes=0)
        third = net.layer3
        first_12 = [
            net.conv1,
            net.bn1,
            net.layer1,
            net.layer2,
            third[0],
            third[1].conv1,
            third[1].bn1,
        ]
        self.frozen = nn.ModuleList(first_12).requires_grad_(False)
        self.prototypes = nn.Parameter(nn.init.orthogonal_(torch.empty(512, 512)))
        self.head = nn.Sequential(
            nn.Linear(512, 512, bias=False), nn.Linear(512, classes, bias=False)
        )

    def forward(self, images):
        return self.head((self.resnet(images) @ self.prototypes.T).relu())

    def penalty(self):
        return (self.prototypes @ self.prototypes.T - torch.eye(512)).square().sum()


class Bdd(nn.Module):
    def __init__(self, classes):
        super().__init__()
        self.frozen = timm.create_model("densenet201.tv_in1k", pretrained=True, num_classes=0)
        self.frozen.requires_grad_(False)
        layers = []
        for inputs, outputs in ((1920, 128), (128, 128), (128, classes)):
            layers += [
                nn.BatchNorm1d(inputs),
                nn.Dropout(0.2),
                nn.Linear(inputs, outputs),
                nn.ReLU(),
            ]
        self.head = nn.Sequential(*layers[:-1])

    def forward(self, images):
        return self.head(self.frozen(images))

    def penalty(self):
        return 0


def dchp(train, valid, classes, epochs):
    """Yields the validation loss and accuracy after each epoch."""
    changes = v2.RandomHorizontalFlip(), v2.RandomAffine(15, scale=(0.85, 1.15))
    photos = Photos(train, 128, *changes, noise=[v2.GaussianNoise(sigma=0.02)])
    batches, model = DataLoader(photos, 16, shuffle=True), Dchp(classes)
    optimiser = torch.optim.AdamW(p for p in model.parameters() if p.requires_grad)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, epochs * len(batches))
    for _ in range(epochs):
        yield _epoch(model, batches, DataLoader(Photos(valid, 128), 32), optimiser, schedule)


def bdd(train, valid, classes, epochs, patience=10):
    changes = v2.RandomHorizontalFlip(), v2.RandomAffine(0, scale=(0.8, 1.2), shear=11)
    sizes = Counter(label for _, label in train)
    balanced = WeightedRandomSampler([1 / sizes[label] for _, label in train], len(train))
    batches, model = DataLoader(Photos(train, 150, *changes), 32, sampler=balanced), Bdd(classes)
    optimiser, losses = torch.optim.Adam(model.head.parameters()), []
    while len(losses) < epochs and (not losses or min(losses) in losses[-patience:]):
        loss, accuracy = _epoch(model, batches, DataLoader(Photos(valid, 150), 32), optimiser)
        losses.append(loss)
        yield loss, accuracy


def _epoch(model, batches, valid, optimiser, schedule=None):
    model.train()
    model.frozen.eval()
    for images, labels in batches:
        optimiser.zero_grad()
        (nn.functional.cross_entropy(model(images), labels) + model.penalty()).backward()
        if schedule:  # DCHP
            nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        if schedule:
            schedule.step()
    model.eval()
    with torch.no_grad():
        logits, labels = map(torch.cat, zip(*((model(x), y) for x, y in valid), strict=True))
    loss = nn.functional.cross_entropy(logits, labels)
    return float(loss), float((logits.argmax(1) == labels).float().mean())
