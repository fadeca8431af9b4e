# shellcheck shell=bash
# Go, and a build cache that already holds its runtime. cgo uses the machine's own compiler.

conda_env "$PIECE" go-nocgo=1.25
CC=gcc CGO_ENABLED=1 GOCACHE=$PIECE/cache "$PIECE/bin/go" build runtime/cgo syscall
