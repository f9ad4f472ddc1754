// Package mr runs MapReduce jobs on one machine, inside a fixed amount of memory.
//
// A [Job] names its key and value codecs and two functions. Map pulls records
// from an [Input] and emits keys and values; Reduce pulls sorted [Groups] and
// writes rows to an [Output]. Both are called once per task, on several
// goroutines at once, so set-up and scratch space are plain local code:
//
//	count := mr.Job[[]byte, int64]{
//		Key:   codec.Bytes,
//		Value: codec.Varint,
//		Map: func(in *mr.Input, out *mr.Emitter[[]byte, int64]) error {
//			for word := range in.Words() {
//				out.Emit(word, 1)
//			}
//			return nil
//		},
//		Combine: func(a, b int64) int64 { return a + b },
//		Reduce: func(groups *mr.Groups[[]byte, int64], out *mr.Output) error {
//			for word, counts := range groups.All() {
//				var total int64
//				for n := range counts.All() {
//					total += n
//				}
//				out.Text(word).Int(total).End()
//			}
//			return nil
//		},
//	}
//	stats, err := mr.Run(ctx, mr.Config{Inputs: paths, Stdout: os.Stdout}, count.Stage())
//
// # What a job can count on
//
// The output does not depend on the memory, the workers or the splits. Keys
// come in the byte order of their encoding. The values of a key come in input
// order, unless the job has a combiner. An output file or directory appears
// whole or not at all.
//
// Every []byte that the engine hands out is borrowed until the loop that
// yielded it moves on, and must not be changed. Everything handed to the engine
// is copied. When anything fails or the context is cancelled, all loops end
// early, nothing more is written, and [Run] returns the cause; a job need not
// check for that.
//
// The loops allocate nothing as long as the compiler inlines them, which it
// does not do in a function literal inside a function that was itself inlined.
// If a small function builds the job, make Map and Reduce named functions.
//
// # Beyond one map and reduce
//
// A [Graph] has any number of inputs, datasets, loops and outputs.
// [Job.GroupBy] gives a secondary sort, [Job.Emitter] chains jobs, [MapOnly]
// skips the sort, and [Job.Setup] loads a side table. A [Spool] holds what may
// not fit in memory. [FileSystem], [InputFormat] and [OutputFormat] plug in
// other places and containers. Package mr/tool makes a command line of a job;
// this package touches no process-wide state.
package mr
