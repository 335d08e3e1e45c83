"""The whole state of a training run in one safetensors file, replaced after every epoch."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import nn
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LRScheduler

from cuspid.errors import CuspidError
from cuspid.files import write_atomically
from cuspid.training.task import Tensors


@dataclass
class State:
    network: nn.Module
    optimiser: Optimizer
    scheduler: LRScheduler
    memory: Tensors
    kept: Tensors = field(default_factory=dict)
    """The weights of the epoch that will be exported."""
    history: list[dict[str, float]] = field(default_factory=list)

    def changing(self) -> Tensors:
        """The network's state, without the frozen weights that every start makes anew."""
        frozen = {name for name, each in self.network.named_parameters() if not each.requires_grad}
        return {
            name: each for name, each in self.network.state_dict().items() if name not in frozen
        }

    def save(self, path: Path) -> None:
        optimiser = self.optimiser.state_dict()
        sections = {"network": self.changing(), "kept": self.kept, "memory": self.memory}
        sections |= {str(index): moments for index, moments in optimiser["state"].items()}
        tensors = {
            f"{section}/{name}": tensor.detach().cpu().contiguous()
            for section, named in sections.items()
            for name, tensor in named.items()
        }
        rest = [self.history, optimiser["param_groups"], self.scheduler.state_dict()]
        write_atomically(path, save(tensors, {"state": json.dumps(rest)}))

    def restore(self, path: Path) -> None:
        sections: dict[str, Tensors] = {"kept": {}, "memory": {}}
        try:
            with safe_open(path, "pt") as file:
                self.history, groups, scheduler = json.loads(file.metadata()["state"])
                for key in file.keys():  # noqa: SIM118 (not a dict)
                    section, name = key.split("/", 1)
                    sections.setdefault(section, {})[name] = file.get_tensor(key).clone()
        except SafetensorError as error:
            raise CuspidError(f"{path} is damaged. Delete it to train from the start.") from error
        self.network.load_state_dict(sections.pop("network"), strict=False)
        self.kept = sections.pop("kept")
        for name, tensor in sections.pop("memory").items():
            self.memory[name].copy_(tensor)

        # Fused optimisers pair values by their place in memory, so layouts must match.
        parameters = [each for group in self.optimiser.param_groups for each in group["params"]]
        moments = {int(index): named for index, named in sections.items()}
        for index, named in moments.items():
            for name, tensor in named.items():
                if tensor.dim():
                    named[name] = parameters[index].detach().clone().copy_(tensor)
        self.optimiser.load_state_dict({"state": moments, "param_groups": groups})
        self.scheduler.load_state_dict(scheduler)
