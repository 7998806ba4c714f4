windrow_family(data)
