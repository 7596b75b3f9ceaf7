import numpy as np
import pandas as pd
import pytest

from evodx import InputError
from evodx.studies import local_search
from evodx.studies.splits import Sample, file_order_split, random_split
from evodx.tables.examples import load_example


def sample_of(y, patients=None):
    patients = np.arange(len(y)) if patients is None else pd.factorize(patients)[0]
    return Sample(pd.DataFrame({"x": np.arange(len(y))}), y, patients, y.max() + 1)


def parts(split):
    return split.train, split.validation, split.test


@pytest.mark.parametrize("seed", range(20))
def test_every_patient_is_in_one_part_however_many_rows_they_have(seed):
    rng = np.random.default_rng(seed)
    patients = rng.permutation(np.repeat(np.arange(25), rng.zipf(1.5, 25).clip(max=500)))
    sample = sample_of(np.minimum(patients % 13, 2), patients)
    split = random_split(sample, seed, max_rows=10**6)
    assert sorted(np.concatenate(parts(split))) == list(range(len(patients)))
    owners = [set(patients[part]) for part in parts(split)]
    assert all(owners)
    assert sum(map(len, owners)) == 25
    assert set(sample.y[split.train]) == {0, 1, 2}


def test_parts_have_the_papers_sizes_and_the_tables_mix_of_classes():
    sample = sample_of((np.arange(5830) < 583).astype(int))
    split = random_split(sample, 0, max_rows=583)
    assert [len(part) for part in parts(split)] == [300, 120, 163]
    assert [sample.y[part].sum() for part in parts(split)] == pytest.approx([30, 12, 16], abs=1)
    assert set(split.test) != set(random_split(sample, 1, max_rows=583).test)


def test_a_smaller_training_part_has_every_class_and_the_same_test_rows():
    sample = sample_of(np.minimum(np.arange(200), 3))
    whole, tenth = (random_split(sample, 0, 200, share) for share in (1, 0.1))
    assert len(tenth.train) == 10
    assert set(tenth.train) < set(whole.train)
    assert set(sample.y[tenth.train]) == {0, 1, 2, 3}
    assert tenth.test.tolist() == whole.test.tolist()


def test_file_order_keeps_the_order_and_is_dropped_for_a_sorted_file():
    split = file_order_split(sample_of(np.arange(583) % 2), 1000)
    assert np.concatenate(parts(split)).tolist() == list(range(583))
    assert file_order_split(sample_of(np.arange(583) // 300), 1000) is None


def test_too_few_patients_are_refused():
    with pytest.raises(InputError, match="at least 20 patients"):
        Sample.of(load_example("breast-cancer").take(np.arange(19)), 6000)


def test_a_class_that_no_run_would_test_cannot_give_a_perfect_score():
    cohort = load_example("breast-cancer")
    one_case = cohort.y != cohort.positive
    one_case[np.argmin(one_case)] = True
    with pytest.raises(InputError, match="two classes with at least 5 patients"):
        Sample.of(cohort.take(one_case), 6000)
    assert sample_of(np.minimum(np.arange(200), 3)).n_rare_classes(6000) == 3


def test_the_papers_table_is_split_as_documented():
    study = local_search.plan(load_example("breast-cancer"), seed=0, runs=None, max_rows=6000)
    split = file_order_split(study.sample, study.max_rows)
    ends = [(part[0] + 1, part[-1] + 1) for part in (*parts(split), split.next_rows)]
    assert ends == [(1, 300), (301, 420), (521, 683), (421, 583)]
    assert study.runs == 50
