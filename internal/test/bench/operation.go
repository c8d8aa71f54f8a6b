package main

import "context"

// An operation returns the commands for the next of some like tasks, such as
// counting an event or filling a screen. Every task takes as many commands.
type operation func() [][]string

// encodeTasks encodes n tasks, so many to a pipeline.
func encodeTasks(n, pipeline int, next operation) []batch {
	batches := make([]batch, (n+pipeline-1)/pipeline)
	for i := range n {
		for _, command := range next() {
			batches[i/pipeline].add(command)
		}
	}
	return batches
}

// repeat does n tasks through the generator, so many to a pipeline. The
// sample's rate and CPU are per task.
func (s *server) repeat(ctx context.Context, n, pipeline int, next operation) (result sample, err error) {
	batches := encodeTasks(n, pipeline, next)
	commands := 0
	for _, b := range batches {
		commands += b.commands
	}
	cpu, err := s.cpuDuring(func() (err error) {
		result, err = generate(ctx, s.Addr(), connections, batches)
		return err
	})
	result.value *= float64(n) / float64(commands)
	result.cpu = cpu / float64(n)
	return result, err
}
