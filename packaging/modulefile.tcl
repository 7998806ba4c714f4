#%Module
# For Environment Modules and Lmod. It finds Windrow by its own place, so link to it rather than copy it.

module-whatis "Windrow: a batch indexer for large collections of mixed files"
proc ModulesHelp {} {
    puts stderr "See `man windrow`. Job files, Slurm scripts and the manual lie in \$WINDROW_HOME."
}
conflict windrow

# Tcl resolves links in all but the last name of a path, hence the one added.
set installed [file dirname [file normalize $ModulesCurrentModulefile/-]]
set prefix [file normalize [file dirname $installed]/../../..]
if {[module-info mode load] && ![file executable $prefix/bin/windrow]} {
    error "$prefix/bin/windrow is missing: link to the installed module file, or set prefix in this copy"
}

prepend-path PATH $prefix/bin
# Without an empty entry, man would no longer look in its usual places.
prepend-path MANPATH $prefix/share/man:
setenv WINDROW_HOME $prefix/share/windrow
