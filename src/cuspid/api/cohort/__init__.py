"""The steps of `screen`: plan a job for each patient, run it here or on a cluster, and sum up."""
