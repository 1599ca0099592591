/* What the tool and a serving machine say to each other, as messages of lib/serial/link.h. */
#pragma once

#define SERVICE_VERSION 1

/* Outside any frame: ends a session, and is answered with the prompt. It has no letter and no line
 * end, so a boot menu or a shell that gets it by mistake runs nothing. */
#define SERVICE_KNOCK  "%%%%"
#define SERVICE_PROMPT "baremeter> "

/* Likewise outside any frame, and also to a boot with text=off: ends a `record` at its next drain,
 * and skips the log's other jobs. */
#define SERVICE_INTERRUPT "!!!!"

/* A message's first byte. Every request ends with one reply. A difference is the output of
 * moves_take_out(), as a zstd frame with the same base for its prefix. */
enum service_message {
    /* With SERVICE_HAS_FILES, the tool answers MESSAGE_ASK. Its reply is JSON: `version`, `arch`,
     * `memory_bytes`, `monitor` (the `size` and `crc` of the monitor's read-only start), and
     * `files` (`path`, `digest`, `size`; oldest first). */
    REQUEST_HELLO = 'H',
    /* Path, digest, base and then the difference from that base; a NUL ends each of the
     * three. The base is a digest, SERVICE_BASE_MONITOR, or empty. */
    REQUEST_PUT = 'P',
    /* A position in `files`, in decimal from 0. */
    REQUEST_FORGET = 'F',
    /* Jobs, one a line, as a difference from nothing. MESSAGE_LOG brings their log before the
     * reply. */
    REQUEST_RUN = 'R',
    /* To MESSAGE_ASK, and with no reply: an errno in decimal and its NUL, then the bytes as a
     * difference from nothing. A file's own come before, by REQUEST_PUT after FILE_PREFIX. */
    REQUEST_ANSWER = 'A',

    MESSAGE_ASK = '?', /* during a job: a request of lib/files/protocol.h */
    MESSAGE_LOG = 'L', /* the next part of one zlib stream */
    REPLY_GOOD = 'G',
    REPLY_ERROR = 'E', /* a sentence */
};

#define SERVICE_HAS_FILES    "files"
#define SERVICE_BASE_MONITOR "monitor"
