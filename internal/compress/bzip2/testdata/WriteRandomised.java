import java.io.FileOutputStream;
import java.io.OutputStream;
import org.apache.hadoop.io.compress.bzip2.CBZip2OutputStream;

/** Has Hadoop write a randomised block. Run here: ../../../scripts/hadoop/hadoop WriteRandomised.java */
public class WriteRandomised {
  public static void main(String[] args) throws Exception {
    OutputStream file = new FileOutputStream("randomised.bz2");
    file.write("BZ".getBytes());
    try (OutputStream out = new CBZip2OutputStream(file)) {
      out.write("ebb and flooooooow\n".repeat(40000).getBytes());
    }
  }
}
