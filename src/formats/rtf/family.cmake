windrow_family(rtf)
