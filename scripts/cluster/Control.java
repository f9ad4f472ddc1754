import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.crypto.key.KeyProvider;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.AclUtil;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.client.CreateEncryptionZoneFlag;
import org.apache.hadoop.hdfs.client.HdfsAdmin;
import org.apache.hadoop.hdfs.server.datanode.DataNodeTestUtils;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.server.MiniYARNCluster;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;

/**
 * What a test may ask of the cluster: it sends one line to a port, and gets one line back. Files are handled by
 * Hadoop's own client, as the superuser.
 *
 * <pre>
 * stop datanode, stop namenode   stops the first that runs, and tells nobody
 * standby, activate N            leaves no namenode active; makes that one active
 * hold reports                   keeps the datanodes from reporting new blocks
 * restart                        undoes all of these
 * fs ARG...                      runs `hadoop fs`
 * access PATH                    answers OWNER:GROUP and the whole ACL, and "sticky" if it is
 * flush LOCAL PATH               adds a local file to one that stays open, and flushes that
 * stripe DIR                     turns erasure coding on, and makes the empty file DIR/striped
 * encrypt DIR                    makes an encryption zone, with its trash
 * token PRINCIPAL LOCAL          writes a file with a delegation token
 * state APPLICATION              answers YARN's state and final status
 * </pre>
 */
class Control {
  private final Configuration conf;
  private final MiniDFSCluster hdfs;
  private final MiniYARNCluster yarn;
  private final DistributedFileSystem files;
  private final List<MiniDFSCluster.DataNodeProperties> stopped = new ArrayList<>();
  private final Map<String, FSDataOutputStream> open = new HashMap<>();

  Control(Configuration conf, MiniDFSCluster hdfs, MiniYARNCluster yarn) throws Exception {
    this.conf = conf;
    this.hdfs = hdfs;
    this.yarn = yarn;
    files = (DistributedFileSystem) FileSystem.newInstance(conf);
  }

  void serve(ServerSocket port) throws Exception {
    while (true) {
      try (Socket test = port.accept()) {
        String answer;
        try {
          answer = obey(new BufferedReader(new InputStreamReader(test.getInputStream())).readLine().split(" "));
        } catch (Exception failure) {
          failure.printStackTrace();
          answer = "failed: " + failure;
        }
        new PrintStream(test.getOutputStream()).println(answer);
      }
    }
  }

  private String obey(String[] words) throws Exception {
    switch (words[0]) {
      case "stop" -> {
        if (words[1].equals("datanode")) {
          stopped.add(hdfs.stopDataNode(0));
        } else {
          hdfs.shutdownNameNode(0);
        }
      }
      case "standby" -> standBy();
      case "activate" -> hdfs.transitionToActive(Integer.parseInt(words[1]));
      case "hold" -> hdfs.getDataNodes().forEach(DataNodeTestUtils::pauseIBR);
      case "restart" -> restart();
      case "fs" -> {
        if (new FsShell(conf).run(List.of(words).subList(1, words.length).toArray(String[]::new)) != 0) {
          return "failed: see the cluster's log";
        }
      }
      case "access" -> {
        return access(new Path(words[1]));
      }
      case "flush" -> {
        if (!open.containsKey(words[2])) {
          open.put(words[2], files.create(new Path(words[2])));
        }
        Files.copy(java.nio.file.Path.of(words[1]), open.get(words[2]));
        open.get(words[2]).hflush();
      }
      case "stripe" -> {
        files.setErasureCodingPolicy(new Path(words[1]), "RS-6-3-1024k");
        files.create(new Path(words[1], "striped")).close();
      }
      case "encrypt" -> encrypt(new Path(words[1]));
      case "token" -> writeToken(words[1], words[2]);
      case "state" -> {
        return state(words[1]);
      }
      default -> {
        return "failed: unknown command";
      }
    }
    return "ok";
  }

  private void standBy() throws Exception {
    for (int i = 0; i < hdfs.getNumNameNodes(); i++) {
      if (hdfs.getNameNode(i) != null) {
        hdfs.transitionToStandby(i);
      }
    }
  }

  private void restart() throws Exception {
    hdfs.getDataNodes().forEach(DataNodeTestUtils::resumeIBR);
    while (!stopped.isEmpty()) {
      hdfs.restartDataNode(stopped.remove(0), true);
    }
    if (hdfs.getNameNode(0) == null) {
      hdfs.restartNameNode(0, false);
    }
    if (hdfs.getNumNameNodes() > 1) {
      standBy();
      hdfs.transitionToActive(0);
    }
    hdfs.waitActive();
    hdfs.triggerBlockReports();
    hdfs.waitClusterUp();
  }

  private String access(Path path) throws Exception {
    FileStatus status = files.getFileStatus(path);
    StringJoiner list = new StringJoiner(",");
    AclUtil.getAclFromPermAndEntries(status.getPermission(), files.getAclStatus(path).getEntries())
        .forEach(entry -> list.add(entry.toString()));
    return status.getOwner() + ":" + status.getGroup() + " " + list + (status.getPermission().getStickyBit() ? " sticky" : "");
  }

  private void encrypt(Path dir) throws Exception {
    HdfsAdmin admin = new HdfsAdmin(files.getUri(), conf);
    String key = "key-" + System.nanoTime();
    admin.getKeyProvider().createKey(key, KeyProvider.options(conf).setBitLength(256));
    admin.createEncryptionZone(dir, key, java.util.EnumSet.of(CreateEncryptionZoneFlag.PROVISION_TRASH));
  }

  private void writeToken(String principal, String local) throws Exception {
    Credentials tokens = new Credentials();
    UserGroupInformation.loginUserFromKeytabAndReturnUGI(principal, conf.get("dfs.namenode.keytab.file"))
        .doAs((PrivilegedExceptionAction<Object>) () -> FileSystem.newInstance(conf).addDelegationTokens("hdfs", tokens));
    tokens.writeTokenStorageFile(new Path("file://" + local), conf);
  }

  private String state(String application) {
    for (RMApp app : yarn.getResourceManager().getRMContext().getRMApps().values()) {
      if (application.equals(app.getApplicationId().toString())) {
        return app.createApplicationState() + " " + app.getFinalApplicationStatus();
      }
    }
    return "failed: unknown application";
  }
}
