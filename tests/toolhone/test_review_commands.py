from toolhone.api import review


def test_a_pull_into_a_folder_of_labels_names_the_next_step(command, save, monkeypatch):
    save("labels/labels.json", {})
    monkeypatch.setattr(review, "pull_review", lambda source, workspace: 2)
    status, shown, _ = command("review", "pull", "labels")
    assert (status, "2 cases" in shown, "toolhone label" in shown) == (0, True, True)
