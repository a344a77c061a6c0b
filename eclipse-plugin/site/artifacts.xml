<?xml version="1.0" encoding="UTF-8"?>
<?artifactRepository version="1.1.0"?>
<repository name="Heatline" type="org.eclipse.equinox.p2.artifact.repository.simpleRepository" version="1">
  <properties/>
  <mappings>
    <rule filter="(classifier=osgi.bundle)" output="${repoUrl}/plugins/${id}_${version}.jar"/>
    <rule filter="(classifier=org.eclipse.update.feature)" output="${repoUrl}/features/${id}_${version}.jar"/>
  </mappings>
  <artifacts>
    <artifact classifier="osgi.bundle" id="heatline.eclipse" version="@VERSION@">
      <properties><property name="download.checksum.sha-256" value="@BUNDLE_SUM@"/></properties>
    </artifact>
    <artifact classifier="org.eclipse.update.feature" id="heatline.feature" version="@VERSION@">
      <properties><property name="download.checksum.sha-256" value="@FEATURE_SUM@"/></properties>
    </artifact>
  </artifacts>
</repository>
