<!-- The jars of a local Flink cluster and of Beam's job server. cluster.sh fetches them. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>coref-beam</groupId>
  <artifactId>local-flink</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <dependencies>
    <!-- Brings Flink with it. cluster.sh sets the version to that of the Python SDK. -->
    <dependency>
      <groupId>org.apache.beam</groupId>
      <artifactId>beam-runners-flink-1.20</artifactId>
      <version>${beam.version}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>2.0.16</version>
    </dependency>
  </dependencies>
</project>
