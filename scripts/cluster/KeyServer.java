import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.crypto.key.kms.server.KMSConfiguration;
import org.apache.hadoop.crypto.key.kms.server.KMSWebServer;

/** Hadoop's KMS, which holds the keys of encryption zones. */
class KeyServer {
  /** Starts it in a new directory, and returns its URI. Without a keytab it takes every user's word. */
  static String start(Path dir, String keytab) throws Exception {
    Configuration site = new Configuration(false);
    site.set("hadoop.kms.http.host", "127.0.0.1");
    site.set("hadoop.kms.http.port", "0");
    site.set("hadoop.kms.key.provider.uri", "jceks://file@" + dir.resolve("keys"));
    site.set("hadoop.kms.key.authorization.enable", "false");
    if (keytab != null) {
      site.set("hadoop.security.authentication", "kerberos");
      site.set("hadoop.kms.authentication.type", "kerberos");
      site.set("hadoop.kms.authentication.kerberos.principal", "HTTP/localhost");
      site.set("hadoop.kms.authentication.kerberos.keytab", keytab);
      site.set("hadoop.kms.authentication.kerberos.name.rules", "DEFAULT");
    }
    try (OutputStream out = Files.newOutputStream(Files.createDirectories(dir).resolve("kms-site.xml"))) {
      site.writeXml(out);
    }
    Files.writeString(dir.resolve("kms-acls.xml"), "<configuration/>");
    Files.writeString(dir.resolve("core-site.xml"), "<configuration/>");
    System.setProperty("kms.config.dir", dir.toString());

    // Its public entry is a main that never returns and does not tell the port.
    var constructor = KMSWebServer.class.getDeclaredConstructor(Configuration.class, Configuration.class);
    constructor.setAccessible(true);
    KMSWebServer server = constructor.newInstance(KMSConfiguration.getKMSConf(), null);
    server.start();
    return "kms://http@localhost:" + server.getKMSUrl().getPort() + "/kms";
  }
}
