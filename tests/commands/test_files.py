import os

import pytest

from kemforge.files import write_file


def test_a_file_is_replaced_through_its_link_and_no_draft_remains(tmp_path):
    (tmp_path / "link").symlink_to("target")
    assert write_file(tmp_path / "link", "text")
    assert not write_file(tmp_path / "link", "text")
    assert (tmp_path / "target").read_text() == "text"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["link", "target"]


def test_a_pipe_is_written_to_and_stays_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_file(pipe, "text")
        assert reader.read() == b"text"
    assert pipe.is_fifo()


def test_a_folder_is_left_alone(tmp_path):
    with pytest.raises(IsADirectoryError):
        write_file(tmp_path, "text")
