"""Months of runs against a source that changes and fails, all drawn from one seed.

clock     simulated time
config    the job, and the kind of API that it reads
source    what is true, and how that changes
faults    the ways in which the API misbehaves
storm     when runs happen, and what goes wrong in each
api       the replies: lists, pages and cursors, with the faults applied
evidence  what those replies allowed a client to conclude
oracle    what must hold of the database after each run
server    HTTP on a socket
runner    a run of the program on the moved clock
trial     one seed from start to end
trace     what happened in it, for a person to read
campaign  many seeds on all cores
"""
