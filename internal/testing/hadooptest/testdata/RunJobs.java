import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.streaming.StreamJob;
import org.apache.hadoop.util.ToolRunner;

/** Runs many streaming jobs in one JVM. Each argument is a file of NUL-ended words; FILE.status gets the result. */
public class RunJobs {
  public static void main(String[] files) throws Exception {
    for (String file : files) {
      Configuration conf = new Configuration();
      conf.set("hadoop.tmp.dir", Path.of("hadoop-tmp").toAbsolutePath().toString());
      conf.set("mapreduce.jobtracker.staging.root.dir", "${hadoop.tmp.dir}/staging");
      conf.setInt("mapreduce.client.progressmonitor.pollinterval", 20);
      conf.setInt("mapreduce.task.io.sort.mb", 20);
      conf.setBoolean("fs.file.impl.disable.cache", true); // or the first job would fix the block size for all
      System.err.println("job " + file);
      int status;
      try {
        status = ToolRunner.run(conf, new StreamJob(), Files.readString(Path.of(file)).split("\0"));
      } catch (Exception failure) {
        failure.printStackTrace();
        status = 1;
      }
      Files.writeString(Path.of(file + ".status"), Integer.toString(status));
    }
    System.exit(0);
  }
}
