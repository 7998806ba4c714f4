"""Buckets for the tests of object storage."""

import itertools

bucket_numbers = itertools.count()


def new_bucket(minio, files, headers=None):
    name = f"bucket-{next(bucket_numbers)}"
    minio.request("PUT", name, headers=headers)
    for key, content in files.items():
        minio.request("PUT", f"{name}/{key}", content)
    return name
