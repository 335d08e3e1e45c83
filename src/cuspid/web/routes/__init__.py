"""The endpoints: each is a thin call into `cuspid.api.clinic`."""
