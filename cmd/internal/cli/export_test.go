package cli

import "github.com/spf13/cobra"

// Commands returns the tree of commands, for tests to walk.
func Commands() *cobra.Command { return new(app).root("") }
