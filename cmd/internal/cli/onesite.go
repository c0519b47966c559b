package cli

import (
	"fmt"

	"github.com/spf13/pflag"
)

// siteFlag is a flag that names a site. Unlike other flags it refuses a second
// value, since the first site would be dropped without a word.
type siteFlag struct {
	pflag.Value
	given bool
}

func (f *siteFlag) Set(text string) error {
	first := f.String()
	if err := f.Value.Set(text); err != nil {
		return err
	}
	if f.given && f.String() != first {
		return fmt.Errorf("it was already given as %s, and names one site; run the command once for each site, or list them in a file for --from", first)
	}
	f.given = true
	return nil
}
