CFLAGS = -O2 -Wall

heat: heat.c
	$(CC) $(CFLAGS) heat.c -o $@ -lm
