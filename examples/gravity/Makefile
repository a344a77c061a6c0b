CFLAGS = -O3

gravity: gravity.c Makefile
	mpicc $(CFLAGS) -o $@ gravity.c -lm
