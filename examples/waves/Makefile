FC = mpif90
FFLAGS = -O2

waves: string.o waves.o
	$(FC) $(FFLAGS) $^ -o $@

waves.o: string.o

%.o: %.f90
	$(FC) $(FFLAGS) -c $<
