windrow_family(packages libxml-2.0)
