//! One grid across the ranks of an MPI job.
