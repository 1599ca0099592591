/* Builds the file FILE into the monitor under the path NAME, as a `struct file` of files.c. */

    .section .rodata
    .balign 4096 /* so that tasks can borrow its pages */
bytes:
    .incbin FILE
bytes_end:
path:
    .asciz NAME

    .data
    .balign 8
file:
    .quad path, bytes, bytes_end - bytes

    .section builtin_files, "a"
    .balign 8
    .quad file

    .section .note.GNU-stack, "", %progbits
