// Package faults holds only tests. They put whole engines, and real processes,
// through failures, and then check the seven promises of docs/guarantees.md.
package faults
