/*
 * What a process would inherit from the user's shell. It travels as one of the boot's files, and so
 * never enters a log: texts with their NULs, each of which begins with its kind.
 */
#pragma once

#include "lib/files/protocol.h"

#define SURROUNDINGS_FILE FILE_PREFIX "surroundings"

enum surrounding {
    SURROUNDING_DIRECTORY = 'D', /* the working directory */
    SURROUNDING_USER = 'U',
    SURROUNDING_GROUP = 'G', /* the main one first */
    SURROUNDING_UMASK = 'M',
    SURROUNDING_DATE = 'T',       /* seconds since 1970 */
    SURROUNDING_INPUT_FILE = 'F', /* standard input is a file, and FILE_INPUT's piece 0 is all */
    SURROUNDING_INPUT_PIPE = 'S', /* or it comes piece by piece */
    SURROUNDING_VARIABLE = 'E',   /* NAME=VALUE */
    SURROUNDING_PROGRAM = 'P',    /* as a job names it */
    SURROUNDING_REAL_PATH = 'R',  /* of the program before it */
    SURROUNDING_TREE = 'A',       /* a directory that --file names */
};

/* The text of the next of that kind, or NULL. It is taken from `rest`, with all before it. */
const char *surroundings_take(struct abi_bytes *rest, enum surrounding kind);

/* Takes entries until one of that kind has this text. */
bool surroundings_find(struct abi_bytes *rest, enum surrounding kind, const char *text);

/* Who inherits a variable. Each also gets those of the ones before. */
enum reach {
    REACH_STATIC,    /* static executables, whose counts are the same in every shell */
    REACH_ELSEWHERE, /* sticks and other machines, which must get no secret */
    REACH_THIS_HOST,
    REACH_NOBODY,
};

enum reach surroundings_reach(const char *variable);
