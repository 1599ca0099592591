/*
 * Compresses a file with zlib: an ordinary program, with nothing of baremeter in it.
 *
 *   LDLIBS=-lz baremeter record examples/compress.c FILE
 */
#include <stdio.h>
#include <zlib.h>

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: compress FILE\n", stderr);
        return 2;
    }
    FILE *file = fopen(argv[1], "rb");
    if (!file) {
        perror(argv[1]);
        return 1;
    }

    static unsigned char in[1 << 16], out[1 << 16];
    z_stream stream = {0};
    int status = deflateInit(&stream, Z_DEFAULT_COMPRESSION);
    while (status == Z_OK && !ferror(file)) {
        if (!stream.avail_in) {
            stream.next_in = in;
            stream.avail_in = (uInt)fread(in, 1, sizeof in, file);
        }
        stream.next_out = out;
        stream.avail_out = sizeof out;
        status = deflate(&stream, feof(file) ? Z_FINISH : Z_NO_FLUSH);
    }
    if (status == Z_STREAM_END)
        printf("%s: %lu bytes became %lu\n", argv[1], stream.total_in, stream.total_out);
    else
        fprintf(stderr, "cannot compress %s\n", argv[1]);
    deflateEnd(&stream);
    fclose(file);
    return status != Z_STREAM_END;
}
