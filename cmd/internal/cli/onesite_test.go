package cli_test

import "testing"

func TestTwoSitesOnOneCommandLineAreAnError(t *testing.T) {
	s := newShell(t)
	for _, line := range []string{
		"register " + lift + "--lat 10 --lng 20", "preview " + lift + "--lng 20", "windows " + lift + "--lat 10",
		"record --location-id a --location-id b",
	} {
		s.expect(line, 2, "names one site")
	}
	s.expect("register "+lift+"--lat 35.77960", 0)
}
