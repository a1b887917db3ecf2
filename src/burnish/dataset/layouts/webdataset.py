"""WebDataset: a tar file with one sample for each shot, which the run then moves into a shard."""

import json

from burnish.dataset.folders import view_name
from burnish.dataset.layouts.base import Layout
from burnish.dataset.pictures import COLOR, encode_picture
from burnish.dataset.shards import END_OF_TAR, tar_member
from burnish.rendering import Frame


class WebDataset(Layout):
    top_files = ("shard-[0-9]*.tar",)

    def encode(self, index: int, frame: Frame) -> bytes:
        model = self.stage.job.name
        key = f"{model}/{view_name(index, self.stage.count)}"
        fields = {"model": model, "view": index, **self.lens(index), **self.record, **self.shot_fields(index)}
        members = [
            tar_member(
                f"{key}.{suffix}" if name == COLOR else f"{key}.{name}.{suffix}",
                encode_picture(frame, name, suffix, self.settings),
            )
            for name, suffix in self.suffixes.items()
        ]
        return b"".join([*members, tar_member(f"{key}.json", json.dumps(fields).encode())])

    def keep(self, encoded: bytes) -> None:
        self.bytes += self._append(encoded)

    def finish(self) -> None:
        self._append(END_OF_TAR)

    def _append(self, data: bytes) -> int:
        with self.place.open("ab") as file:
            return file.write(data)
